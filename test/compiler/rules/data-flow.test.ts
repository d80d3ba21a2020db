import { describe, expect, test } from 'vitest';
import { Op } from '../../../src/gen/condor/v1/expression_pb.ts';
import { compile } from '../../../src/index.ts';
import { catalogWith, check, integer, object, order, string, use } from './catalog-plans.ts';

const anything = catalogWith({});
const agent = (more = {}) => ({ id: 'note', kind: 'agent-call', role: 'summarizer', prompt: 'Sum up.', ...more });
const reading = (reference, ...steps) => check([order, ...steps, use({ value: `{{${reference}}}` })], anything);
const each = (forEach, body) => ({ id: 'each', kind: 'loop', forEach, maxIterations: 5, body: [body] });

describe('output fields', () => {
  test('the message names the real fields', () => {
    expect(reading('order.totl').errors).toMatchObject([
      {
        code: 'unknown-output-field',
        path: '/steps/1/args/value',
        suggestions: ['total'],
        message:
          '"order" (orders.get) returns no field "totl". Did you mean "total"? It has: damaged, id, lines, total.',
      },
    ]);
  });

  test.each(['order.total.cents', 'order.lines[0].sku', 'order.lines[*].sku', 'order.lines.length', 'input.any.thing'])(
    '%s is there',
    (reference) => expect(reading(reference).codes).toEqual([]),
  );

  test.each([
    ['order.total.cnets', ['cents']],
    ['order.lines[*].skus', ['sku']],
    ['order.lines.sku', ['order.lines[0].sku', 'order.lines[*].sku']],
    ['order.id.value', ['order.id']],
    ['order[0].id', ['order.id']],
    ['order.result', ['damaged', 'id', 'lines', 'total']],
    ['order.constructor', ['damaged', 'id', 'lines', 'total']],
  ])('%s is not', (reference, suggestions) => {
    expect(reading(reference).errors).toMatchObject([{ code: 'unknown-output-field', suggestions }]);
  });

  test('of an agent', () => {
    expect(reading('note.title', agent()).errors[0].message).toContain('give it an outputSchema');
    const typed = agent({ outputSchema: object({ title: string }) });
    expect([reading('note.title', typed).codes, reading('note.body', typed).codes]).toEqual([
      [],
      ['unknown-output-field'],
    ]);
    expect(reading('note.title', agent({ outputSchema: { $ref: '#' } })).codes).toEqual(['invalid-plan']);
  });

  test('of a loop, and inside it', () => {
    const loop = each('order.lines', { ...order, id: 'inner' });
    for (const path of ['all[*].inner.id', 'last.inner.id', 'exhausted'])
      expect(reading(`each.${path}`, loop).codes).toEqual([]);
    for (const path of ['all[*].inner.x', 'last.order', 'results']) {
      expect(reading(`each.${path}`, loop).codes).toEqual(['unknown-output-field']);
    }
    const inside = (value) => check([order, each('order.lines', use({ value }))], anything).codes;
    expect([inside('{{loop.item.sku}}'), inside('{{loop.item.id}}')]).toEqual([[], ['unknown-output-field']]);
  });

  test('of the input', () => {
    const { errors } = check([use({ value: '{{input.nmae}}' })], anything, { inputSchema: object({ name: string }) });
    expect(errors).toMatchObject([{ code: 'unknown-output-field', suggestions: ['name'] }]);
  });

  test('a leading .output is dropped wherever it is written', () => {
    const { codes, step } = check(
      [
        order,
        agent(),
        use(
          { text: ['See {{note.output}}{{order.result.id ?? 0}}, not note.output.'] },
          { inputRefs: { a: { stepId: 'order', path: 'output.lines[0]' }, b: { stepId: 'note', path: 'output' } } },
        ),
        { id: 'check', kind: 'branch', condition: 'order.output.damaged == true', ifTrue: [{ ...order, id: 'again' }] },
      ],
      anything,
    );
    expect(codes).toEqual([]);
    expect(step('use').args.text).toEqual(['See {{note}}{{order.id ?? 0}}, not note.output.']);
    expect(step('use').inputRefs).toEqual({ a: { stepId: 'order', path: 'lines[0]' }, b: { stepId: 'note' } });
    expect(step('check').condition).toBe('order.damaged == true');
  });
});

describe('types', () => {
  const bound = (schema, value, required = []) => [
    [order, use({ value })],
    catalogWith(object({ value: schema }, required)),
  ];
  const bindingOf = ([steps, catalog]) =>
    compile({ plan: { steps }, catalog }).graph.nodes.find(({ id }) => id === 'use').kind.value.bindings[0];

  test.each([
    [integer, '{{order.total}}'],
    [string, '{{order.lines[*].sku}}'],
    [integer, 'No. {{order.id}}'],
    [object({ n: integer }), { n: '{{order.damaged}}' }],
    [string, '{{order.id ?? null}}'],
  ])('%j never takes %j', (schema, value) =>
    expect(check(...bound(schema, value)).codes).toEqual(['ref-type-mismatch']),
  );

  test('a value that may fit is left to the run', () => {
    expect(check(...bound(object({}), '{{order.total}}'))).toMatchObject({ codes: [], repairs: [] });
  });

  test('a number is passed to a string argument as text', () => {
    expect(check(...bound(string, '{{order.id}}')).repairs).toEqual(['ref-type-mismatch']);
    expect(bindingOf(bound(string, '{{order.id}}')).value.form.value.op).toBe(Op.TEXT);
  });

  test('?? null cannot leave out a required argument', () => {
    expect(check(...bound(string, '{{input.x ?? null}}', ['value'])).codes).toEqual(['ref-type-mismatch']);
    expect(bindingOf(bound(string, '{{input.x ?? null}}')).omitIfNull).toBe(true);
    expect(bindingOf(bound({ type: ['string', 'null'] }, '{{input.x ?? null}}', ['value'])).omitIfNull).toBe(false);
  });

  test.each(['order.id', 'order.id == "7"', 'order.damaged > 1'])('%s is no condition', (condition) => {
    const { errors } = check([order, { id: 'check', kind: 'branch', condition, ifTrue: [use({})] }], anything);
    expect(errors).toMatchObject([{ code: 'ref-type-mismatch', path: '/steps/1/condition' }]);
  });

  test('forEach takes a list', () => {
    expect(check([order, each('order.total', use({ value: '{{loop.item.x}}' }))], anything).codes).toEqual([
      'ref-type-mismatch',
    ]);
  });
});
