import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.ts';
import { InvalidRequestError } from '../../src/diagnostics/request-error.ts';

const schema = { type: 'object', properties: { id: { type: 'integer' } } };
const toolOf = (entry) => [...readCatalog([entry]).tools.values()][0];

describe('shapes', () => {
  test.each([
    ['Condor', { id: 't', inputSchema: schema }, 'write'],
    ['MCP', { name: 't', title: 'T', icons: [], _meta: {}, execution: {}, inputSchema: schema }, 'destructive'],
    ['OpenAI chat', { type: 'function', function: { name: 't', parameters: schema, strict: true } }, 'write'],
    [
      'OpenAI Responses',
      { type: 'function', name: 't', description: null, parameters: schema, defer_loading: true },
      'write',
    ],
    [
      'Anthropic',
      { name: 't', input_schema: schema, cache_control: {}, input_examples: [], allowed_callers: [] },
      'write',
    ],
  ])('%s', (_, entry, effect) => {
    for (const catalog of [
      [entry],
      { tools: [entry], nextCursor: 'x' },
      { jsonrpc: '2.0', id: 1, result: { tools: [entry] } },
    ]) {
      for (const input of [catalog, `\uFEFF${JSON.stringify(catalog, null, 2).replaceAll('\n', '\r\n')}`]) {
        const tool = readCatalog(input).tools.get('t');
        expect(tool).toMatchObject({ effect, approval: false, costCents: 0, timeoutMs: 0, retries: 0 });
        expect(JSON.parse(tool.inputSchema.json)).toEqual(schema);
      }
    }
  });

  test.each([[undefined], [null], [{}], ['[]'], [[{ type: 'web_search' }]]])('%j has no tools', (input) => {
    expect(readCatalog(input).tools.size).toBe(0);
  });

  test.each([
    [{ annotations: {} }, 'destructive'],
    [{ annotations: { readOnlyHint: false } }, 'destructive'],
    [{ annotations: { destructiveHint: false } }, 'write'],
    [{ annotations: { readOnlyHint: true, destructiveHint: true } }, 'read'],
    [{ annotations: { readOnlyHint: true }, effect: 'destructive' }, 'destructive'],
  ])('%j is %s', (fields, effect) => expect(toolOf({ id: 't', ...fields }).effect).toBe(effect));

  test("policy may stand outside OpenAI's wrapper", () => {
    expect(toolOf({ type: 'function', function: { name: 't' }, approval: true }).approval).toBe(true);
  });

  test('the example in the docs', () => {
    const [, example] = /```json\n(.*?)```/s.exec(readFileSync('docs/catalog.md', 'utf8'));
    expect(readCatalog(example).tools.get('payments.refund')).toMatchObject({ effect: 'destructive', costCents: 2 });
  });
});

describe('faults', () => {
  test.each([
    'aproval',
    'requireApproval',
    'needsApproval',
    'Effect',
    'efect',
    'cost_cents',
    'readOnlyHint',
    'input_schma',
    'schema',
  ])('%s would loosen policy', (key) =>
    expect(() => toolOf({ id: 't', [key]: true })).toThrow(`"${key}" is not a field`),
  );

  test('all are named', () => {
    const tools = [{ id: 'a', effect: 'delete', costCents: -1 }, { id: 'a' }, 7, { description: 'x' }];
    expect(() => readCatalog({ tools })).toThrow(
      [
        'The catalog is malformed.',
        'tools[0] ("a"): "effect" must be "read", "write" or "destructive".',
        'tools[0] ("a"): "costCents" must be 0 or more.',
        'tools[1]: an earlier tool has the id "a" too.',
        'tools[2] must be an object.',
        'tools[3]: it needs an "id" or a "name".',
      ].join('\n  '),
    );
  });

  test.each([
    ['text', 'tools:'],
    ['no list', { tool: [] }],
    ['a function', [{ id: 't', approval: () => true }]],
    ['NaN', [{ id: 't', costCents: Number.NaN }]],
    ['a hint as text', [{ name: 't', annotations: { readOnlyHint: 'false' } }]],
    ['depth', `[{"id":"t","inputSchema":${'{"not":'.repeat(9000)}{}${'}'.repeat(9000)}}]`],
  ])('%s', (_, input) => expect(() => readCatalog(input)).toThrow(InvalidRequestError));
});

test('a catalog is kept by content, not by identity', () => {
  const tools = [{ id: 'kept', approval: false }];
  const first = readCatalog(tools);
  expect(readCatalog(structuredClone(tools))).toBe(first);
  tools[0].approval = true;
  expect(readCatalog(tools).tools.get('kept').approval).toBe(true);
  expect(first.tools.get('kept').approval).toBe(false);
});
