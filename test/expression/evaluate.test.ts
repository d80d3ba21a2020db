import { describe, expect, it } from 'vitest';
import { call, literal, segment } from '../../src/expression/build.ts';
import { applyBindings, evaluate, evaluateCondition } from '../../src/expression/evaluate.ts';
import { parseCondition, parseTemplate } from '../../src/expression/parse.ts';
import { printRef } from '../../src/expression/print.ts';
import { StepNames } from '../../src/expression/step-names.ts';
import { checkTypes } from '../../src/expression/type-of.ts';

const outputs = {
  a: {
    n: 5,
    secret: 'hunter2',
    none: null,
    face: '😀é',
    braces: '{{a.n}}',
    object: { z: 1, b: [1e21, true] },
    video: { length: 90 },
    years: { 2024: 'leap' },
    pages: [{ items: [{ id: 1, tags: ['x'] }, { id: null }] }, {}, { items: [] }, { items: [{ id: 3, tags: ['y'] }] }],
    empty: [],
  },
};
const names = new StepNames(new Set(['a', 'skipped']));
const env = { root: (ref) => outputs[ref.stepId], succeeded: (ref) => ref.stepId in outputs };
const parse = (text) => parseCondition(text, names);
const template = (text) => parseTemplate(text, names).expr;
const failure = (text) => {
  try {
    return evaluateCondition(parse(text), env);
  } catch (error) {
    return error;
  }
};

describe('evaluate', () => {
  it.each([
    ['a.pages[*].items[*].id', [1, null, 3]],
    ['a.pages[*].items[*].tags', [['x'], ['y']]],
    ['a.pages[*].items[*].tags[*]', ['x', 'y']],
    ['a.empty[*].id', []],
    ['a.pages[*].itmes', undefined],
    ['a.object[*]', undefined],
    ['a.pages[9]', undefined],
    ['a.none.x', undefined],
    ['a.constructor', undefined],
    ['a.pages.map', undefined],
    ['a.secret[0]', undefined],
    ['a.years.2024', 'leap'],
    ['a.pages.length', 4],
    ['a.face.length', 2],
    ['a.video.length', 90],
    ['a.object.length', undefined],
    ['length(a.object)', 2],
    ['skipped.x ?? a.none ?? a.n', 5],
    ['false ?? 1', false],
    ['a.none ?? skipped.x', undefined],
    ['skipped.x ?? a.none', null],
  ])('%s is %j', (text, value) => expect(evaluate(parse(text), env)).toEqual(value));

  it.each([
    'a.n >= 5 && a.n <= 5.0 && a.n < 6 && a.n > 4 && a.n != 4',
    'a.object == {"b": [1e21, true], "z": 1}',
    'a.n != null && a.none == null && a.object != null',
    '"\uff5e" < "😀" && "a" < "ab" && "Z" < "a"',
    'exists(a.n) && !exists(a.none) && !exists(skipped.x)',
    'isEmpty(a.none) && isEmpty("") && isEmpty(a.empty) && isEmpty({}) && !isEmpty(" ")',
    '"unt" in a.secret && "z" in a.object && !("toString" in a.object) && [1] in [[1]] && !(1 in []) && !(null in [1])',
    'contains(a.pages, {}) && contains(a.secret, "")',
    'succeeded(a) && !succeeded(skipped)',
    'true || skipped.x',
    '!(false && skipped.x)',
  ])('%s holds', (text) => expect(failure(text)).toBe(true));

  it.each([
    ['a.gone == null', 'missing-input', 'There is no value at a.gone.'],
    ['isEmpty(skipped.list)', 'missing-input', 'skipped.list'],
    ['a.secret == 5', 'invalid-expression', 'a.secret is a string and the literal is a number'],
    ['a.none > 3', 'invalid-expression', 'a.none is null'],
    ['a.n in ["5"]', 'invalid-expression', 'a.n is a number'],
    ['a.secret', 'invalid-expression', 'must be true or false'],
    ['a.n && true', 'invalid-expression', 'must be true or false'],
    ['!(a.gone ?? "hunter2")', 'invalid-expression', 'takes a boolean'],
  ])('%s fails, showing no value', (text, code, message) => {
    expect(failure(text)).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(failure(text).message).not.toContain('hunter2');
  });

  it('writes values into text as canonical JSON, in one pass', () => {
    expect(evaluate(template('{{a.object}} {{a.none}} {{a.braces}}'), env)).toBe(
      '{"b":[1e+21,true],"z":1} null {{a.n}}',
    );
    expect(() => evaluate(template('id {{a.gone}}'), env)).toThrow('no value at a.gone');
  });

  it('fails closed on an operator that it does not know', () => {
    expect(() => evaluate(call(99, [literal(true)]), env)).toThrow('cannot evaluate');
  });
});

describe('applyBindings', () => {
  const bind = (path, text, omitIfNull = false) => ({ path: path.map(segment), value: template(text), omitIfNull });

  it('fills each place, and leaves out only an optional null', () => {
    const bindings = [
      bind(['list', 1, 'n'], '{{a.n}}'),
      bind(['kept'], '{{a.none}}'),
      bind(['cursor'], '{{a.gone ?? null}}', true),
      bind(['__proto__'], '{{a.video}}'),
    ];
    const args = applyBindings('{"list":[0,{"n":null}],"kept":null,"cursor":null}', bindings, env);
    expect(JSON.stringify(args)).toBe('{"list":[0,{"n":5}],"kept":null,"__proto__":{"length":90}}');
  });

  it('fails on a missing value', () => {
    expect(() => applyBindings('{"x":null}', [bind(['x'], '{{skipped.x}}')], env)).toThrow('skipped.x');
  });
});

describe('checkTypes', () => {
  const known = { 'a.n': ['number'], 'a.either': ['string', 'number'], 'a.maybe': ['string', 'null'] };
  const check = (text) => {
    const blamed = [];
    const typesOf = (ref) => known[printRef(ref)] && new Set(known[printRef(ref)]);
    const types = checkTypes(parse(text), typesOf, (_, ref) => blamed.push(ref && printRef(ref)));
    return { types: types && [...types], blamed };
  };

  it.each([
    ['a.unknown > 1 && a.either > 1 && a.n != null && a.either in [1]', ['boolean'], []],
    ['a.maybe ?? 0', ['string', 'number'], []],
    ['a.unknown ?? 0', undefined, []],
    ['"5" == a.n', ['boolean'], ['a.n']],
    ['a.n in ["5"]', ['boolean'], ['a.n']],
    ['a.n && a.maybe', ['boolean'], ['a.n', 'a.maybe']],
    ['length(a.n)', ['number'], ['a.n']],
    ['a.unknown > true', ['boolean'], [undefined]],
  ])('%s', (text, types, blamed) => expect(check(text)).toEqual({ types, blamed }));
});
