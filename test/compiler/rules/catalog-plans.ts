import { expect } from 'vitest';
import { normalize, Severity } from '../../../src/index.ts';

export const object = (properties, required = []) => ({ type: 'object', properties, required });
export const [string, integer, boolean] = ['string', 'integer', 'boolean'].map((type) => ({ type }));
export const listOf = (items) => ({ type: 'array', items });

export const order = { id: 'order', kind: 'tool-call', toolId: 'orders.get' };
const ordersGet = {
  id: 'orders.get',
  effect: 'read',
  outputSchema: {
    ...object({
      id: integer,
      damaged: boolean,
      total: { $ref: '#/$defs/money' },
      lines: listOf(object({ sku: string })),
    }),
    $defs: { money: { anyOf: [object({ cents: integer }), { type: 'null' }] } },
  },
};

export const use = (args, more = {}) => ({ id: 'use', kind: 'tool-call', toolId: 'tool', args, ...more });
export const catalogWith = (inputSchema) => [ordersGet, { id: 'tool', inputSchema }];

function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

function reversed(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(reversed);
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, member]) => [key, reversed(member)])
      .reverse(),
  );
}

/** Normalizes frozen steps, and holds the result to be the same in any key order and unchanged by a second pass. */
export function check(steps, catalog, context = {}) {
  const request = frozen({ plan: { userMessage: 'Help me.', steps }, catalog, context });
  const response = normalize(request);
  expect(normalize(reversed(request))).toEqual(response);
  const withSeverity = (wanted, { diagnostics }) =>
    diagnostics.filter(({ severity, code }) => severity === wanted && code !== 'input-ref-dependency');
  if (response.ok) {
    const again = normalize({ ...request, plan: response.planJson });
    expect(again.planJson).toBe(response.planJson);
    expect(withSeverity(Severity.REPAIR, again).filter(({ code }) => code !== 'ref-type-mismatch')).toEqual([]);
  }
  const errors = withSeverity(Severity.ERROR, response);
  return {
    errors,
    codes: errors.map(({ code }) => code),
    repairs: withSeverity(Severity.REPAIR, response).map(({ code }) => code),
    step: (id) => JSON.parse(response.planJson).steps.find((step) => step.id === id),
  };
}
