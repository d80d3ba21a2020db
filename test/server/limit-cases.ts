// Requests past each limit, and the refusal that each must get. bench/service/limits.ts times the same cases.
import { gzipSync } from 'node:zlib';

const MiB = 2 ** 20;
const schema = {
  type: 'object',
  properties: { name: { type: 'string', pattern: '^(a+)+$' }, ids: { items: { type: 'integer' } }, data: {} },
};
const catalog = JSON.stringify({ tools: [{ id: 'save', inputSchema: schema }] });
const planOf = (steps) => `{"userMessage":"Go","steps":[${steps}]}`;
const saving = (args, id = 'a') => `{"id":"${id}","kind":"tool-call","toolId":"save","args":${args}}`;
const branching = (condition) => `{"id":"b","kind":"branch","condition":${condition},"ifTrue":[],"ifFalse":[]}`;
const nest = (open, middle, close, depth) => open.repeat(depth) + middle + close.repeat(depth);
const withPlan = (plan) => (transport) => transport.encode('Ledger', { plan, catalog });

/** Each is a call of Ledger, which compiles its plan. `refusal` matches "CODE: MESSAGE" of the status or first diagnostic. */
export const LIMIT_CASES = [
  { name: 'a request over 4 MiB', bytes: withPlan('x'.repeat(5 * MiB)), refusal: /^resource_exhausted: .*4 MiB/ },
  {
    name: 'a gzip bomb of 1 GiB',
    bytes: () => Buffer.concat(Array(128).fill(gzipSync(Buffer.alloc(8 * MiB, ' ')))),
    encoding: 'gzip',
    refusal: /^resource_exhausted: .*4 MiB/,
  },
  {
    name: '10,001 steps',
    bytes: withPlan(planOf(Array.from({ length: 10_001 }, (_, index) => saving('{}', `s${index}`)))),
    refusal: /^limit-exceeded: .*10,000 steps/,
  },
  {
    name: 'a million levels of JSON, as text',
    bytes: withPlan(planOf(saving(`{"data":${nest('[', '', ']', 1e6)}}`))),
    refusal: /^limit-exceeded: .*32 levels/,
  },
  {
    name: 'deep JSON, as an object',
    bytes: (transport) =>
      transport.binary
        ? transport.encode('Ledger', { plan: JSON.parse(nest('[', '', ']', 500)) })
        : Buffer.from(`{"plan":${planOf(saving(`{"data":${nest('[', '', ']', 1e6)}}`))},"catalog":${catalog}}`),
    refusal: /^limit-exceeded: .*32 levels|^invalid_argument: .*nested too deeply/,
  },
  {
    name: 'a deep catalog',
    bytes: (transport) =>
      transport.encode('Ledger', {
        plan: planOf(saving('{}')),
        catalog: `[{"id":"save","inputSchema":${nest('{"not":', '{}', '}', 1e5)}}]`,
      }),
    refusal: /^invalid_argument: .*(deep|levels)/s,
  },
  {
    name: 'a deep context',
    bytes: (transport) =>
      transport.encode('Ledger', {
        plan: planOf(saving('{}')),
        catalog,
        context: `{"inputSchema":${nest('{"not":', '{}', '}', 1e5)}}`,
      }),
    refusal: /^invalid_argument: .*(deep|levels)/s,
  },
  {
    name: 'a million faulty entries in a context',
    bytes: (transport) =>
      transport.encode('Ledger', {
        plan: planOf(saving('{}')),
        catalog,
        context: `{"models":[${'{},'.repeat(1e6)}{}]}`,
      }),
    refusal: /^invalid_argument: .*more than 20000 entries/,
  },
  {
    name: '20,000 arguments to repair',
    bytes: withPlan(planOf(saving(`{"ids":[${'"1",'.repeat(20_000)}1]}`))),
    refusal: /^invalid-arg: .*whole number/,
  },
  {
    name: 'a million levels of an expression, as text',
    bytes: withPlan(planOf(branching(`"${nest('(', 'true', ')', 1e6)}"`))),
    refusal: /^(limit-exceeded|invalid-expression): .*32/,
  },
  {
    name: 'a deep expression, as a tree',
    bytes: withPlan(planOf(branching(nest('{"op":"not","args":[', '{"value":true}', ']}', 1e5)))),
    refusal: /^limit-exceeded: .*32/,
  },
  {
    name: 'millions of empty results',
    bytes: ({ binary }) =>
      binary ? Buffer.alloc(4e6, Buffer.of(0x2a, 0)) : Buffer.from(`{"results":[${'{},'.repeat(1.3e6)}{}]}`),
    refusal: /^resource_exhausted: .*messages/,
  },
  {
    name: 'millions of empty steps',
    bytes: withPlan(planOf(`${'{},'.repeat(1.3e6)}{}`)),
    refusal: /^limit-exceeded: /,
  },
  {
    name: 'a megabyte of unclosed braces',
    bytes: withPlan('{'.repeat(MiB)),
    refusal: /^(truncated-plan|invalid-json|limit-exceeded): /,
  },
  {
    name: 'a megabyte of unclosed references',
    bytes: withPlan(planOf(saving(`{"data":"${'{'.repeat(MiB)}","name":"b"}`))),
    refusal: /^invalid-(arg|expression): /,
  },
  {
    name: 'a pattern that backtracks',
    bytes: withPlan(planOf(saving(`{"name":"${'a'.repeat(10_000)}!"}`))),
    refusal: /^invalid-arg: .*(pattern|match)/,
  },
];

export function refusalIn({ code, message, response }) {
  const error = response?.diagnostics.find(({ severity }) => severity === 'SEVERITY_ERROR');
  return error ? `${error.code}: ${error.message}` : `${code}: ${message}`;
}
