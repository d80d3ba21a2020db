import { describe, expect, test } from 'vitest';
import { compile, InvalidRequestError } from '../../../src/index.ts';
import { boolean, catalogWith, check, integer, listOf, object, order, string, use } from './catalog-plans.ts';

const checkArgs = (schema, args, more = {}) => check([order, use(args, more)], catalogWith(schema));
const checkValue = (schema, value) => checkArgs(object({ value: schema }), { value });

test('a misspelt required argument is unknown and missing', () => {
  expect(
    checkArgs(object({ name: string, limit: { minimum: 1 } }, ['name']), { nmae: 'x', limit: 0 }).errors,
  ).toMatchObject([
    {
      code: 'unknown-arg',
      path: '/steps/1/args/nmae',
      suggestions: ['name'],
      message: '"tool" takes no argument "nmae". Did you mean "name"? It takes: limit, name.',
    },
    { code: 'missing-arg', path: '/steps/1/args', message: '"tool" needs the argument "name", a string.' },
    { code: 'invalid-arg', path: '/steps/1/args/limit', message: 'For "tool", "limit" must be at least 1.' },
  ]);
});

test.each([
  [object({ a: string }), ['unknown-arg']],
  [{ ...object({ a: string }), additionalProperties: false }, ['unknown-arg']],
  [{ allOf: [object({ a: string }), object({ b: string })] }, ['unknown-arg']],
  [{ allOf: [object({ a: string }), object({ toString: integer })] }, []],
  [{ ...object({ a: string }), additionalProperties: true }, []],
  [{ ...object({ a: string }), patternProperties: { '^to': {} } }, []],
  [object({}), []],
])('an unlisted argument under %j', (schema, codes) => {
  expect(checkArgs(schema, { toString: 1 }).codes).toEqual(codes);
  expect(checkArgs(schema, {}, { inputRefs: { toString: { stepId: 'order', path: 'id' } } }).codes).toEqual(codes);
});

test("inside an argument, JSON Schema's own rules apply", () => {
  expect(checkValue(object({ a: string }), { b: 1 }).codes).toEqual([]);
  expect(checkValue({ ...object({ a: string }), additionalProperties: false }, { b: 1 }).codes).toEqual([
    'unknown-arg',
  ]);
});

describe('a bound value', () => {
  test.each([
    [{ enum: ['a'] }, '{{input.x}}'],
    [{ enum: [{ a: 1 }] }, { a: '{{input.x}}' }],
    [{ uniqueItems: true }, ['{{input.x}}', '{{input.y}}']],
    [{ oneOf: [object({ a: string }), object({ a: integer })] }, { a: '{{input.x}}' }],
    [{ oneOf: [{ required: ['a'] }, { required: ['b'] }] }, { a: '{{input.x ?? null}}', b: '{{input.y ?? null}}' }],
    [{ if: object({ a: string }), else: { required: ['b'] } }, { a: '{{input.x}}' }],
    [{ not: object({ a: { type: 'null' } }) }, { a: '{{input.x}}' }],
  ])('causes no error under %j', (schema, value) => expect(checkValue(schema, value).codes).toEqual([]));

  test('hides no fault beside it', () => {
    const schema = { anyOf: [object({ a: string, b: string }), { type: 'null' }] };
    expect(checkValue(schema, { a: '{{input.x}}', b: [] }).codes).toEqual(['invalid-arg']);
  });

  test('that is faulty is reported once', () => {
    expect(checkArgs(object({ a: string }, ['a']), { a: '{{nowhere.id}}' }).codes).toEqual(['unknown-ref']);
  });
});

describe('repairs', () => {
  test.each([
    [integer, '5', 5],
    [{ anyOf: [integer, { type: 'null' }] }, '5', 5],
    [string, 5, '5'],
    [boolean, 'true', true],
    [{ enum: ['open', 'closed'] }, 'OPEN', 'open'],
    [{ enum: ['1', '2'] }, 2, '2'],
    [object({ n: integer }), '{"n": "7"}', { n: 7 }],
    [listOf(integer), Array(500).fill('1'), Array(500).fill(1)],
    [string, null, undefined],
  ])('%j takes %j', (schema, written, meant) => {
    const { codes, repairs, step } = checkValue(schema, written);
    expect([codes, repairs[0], step('use').args?.value]).toEqual([[], 'invalid-arg', meant]);
  });

  test.each([
    [integer, '007'],
    [integer, '1.5'],
    [integer, '9007199254740993'],
    [string, 1.1],
    [{ enum: ['ab', 'AB'] }, 'Ab'],
    [integer, { $literal: '5' }],
    [object({ n: integer }), { $literal: { n: '5' } }],
    [object({}), '{"a": 1, "a": 2}'],
    [object({}), '{"a": 9007199254740993}'],
    [object({}), '{"$literal": 1}'],
    [object({}), '{"a": "order_id_from_step_1"}'],
    [object({ a: string }, ['a']), { a: null }],
    [listOf(string), [null]],
  ])('%j refuses %j', (schema, written) => {
    expect(checkValue(schema, written)).toMatchObject({ codes: ['invalid-arg'], repairs: [] });
  });

  test('JSON stays text where text will do', () => {
    expect(checkValue({ type: ['string', 'object'] }, '{"a": 1}').step('use').args.value).toBe('{"a": 1}');
  });

  test('a name is repaired in the plan and in the graph', () => {
    const catalog = catalogWith(object({ orderId: integer, pageSize: integer }, ['orderId']));
    const steps = [order, use({ page_size: '5' }, { inputRefs: { order_id: { stepId: 'order', path: 'id' } } })];
    const repaired = check(steps, catalog).step('use');
    expect([repaired.args, Object.keys(repaired.inputRefs)]).toEqual([{ pageSize: 5 }, ['orderId']]);
    const nodeOf = (step) =>
      compile({ plan: { steps: [order, step] }, catalog }).graph.nodes.find(({ id }) => id === 'use');
    expect(nodeOf(steps[1])).toEqual(nodeOf(repaired));
  });

  test('a name is not repaired onto one that is given', () => {
    expect(checkArgs(object({ orderId: integer }), { orderId: 1, order_id: 2 }).codes).toEqual(['unknown-arg']);
  });
});

test('a broken schema matters only once its tool is used', () => {
  const catalog = catalogWith({ $ref: '#/gone' });
  expect(check([order], catalog).codes).toEqual([]);
  expect(() => check([use({})], catalog)).toThrow(InvalidRequestError);
});

test('an unknown tool is never repaired, and a role is not a tool', () => {
  const steps = [
    use({}, { toolId: 'orders_get' }),
    { id: 'a', kind: 'agent-call', role: 'coder', toolIds: ['summarizer'] },
  ];
  expect(check(steps, catalogWith({})).errors).toMatchObject([
    { code: 'unknown-tool', suggestions: ['orders.get'] },
    { code: 'id-kind-mismatch', path: '/steps/1/toolIds/0' },
  ]);
});
