import { describe, expect, test } from 'vitest';
import { Disposition, InvalidRequestError, ledger, Origin, StepStatus } from '../../src/index.ts';
import { agent, branch, call, catalog, compileSteps, loop, nodeOf, parallel } from '../support/plans.ts';

const final = (more?) => ({ id: 'end', kind: 'final', ...more });
const { SUCCEEDED, FAILED, SKIPPED, ELIDED, NOT_RUN } = StepStatus;

test('it has a row for every step and every made node', () => {
  const { graph, ledger: written } = compileSteps([parallel('p', [call('a'), call('b')])], { costCeilingCents: 1 });
  expect(written.rows.map(({ stepId, kind, origin, disposition }) => [stepId, kind, origin, disposition])).toEqual([
    ['p', 'parallel', Origin.PLAN, Disposition.DISSOLVED],
    ['a', 'tool-call', Origin.PLAN, Disposition.EMITTED],
    ['b', 'tool-call', Origin.PLAN, Disposition.EMITTED],
    ['__final', 'final', Origin.COMPILER, Disposition.EMITTED],
    ['__synth___final', 'synthesizer', Origin.COMPILER, Disposition.EMITTED],
    ['__cost_gate_1', 'cost-gate', Origin.COMPILER, Disposition.EMITTED],
  ]);
  expect(graph.nodes).toHaveLength(5);
});

describe('collapse', () => {
  test('elides a bare final after one agent that returns text', () => {
    const { graph, ledger: written } = compileSteps([call('a'), agent('s'), final()]);
    expect(written.rows[2]).toMatchObject({ disposition: Disposition.COLLAPSED, collapsedInto: 's' });
    expect(graph.levels.map(({ stepIds }) => stepIds)).toEqual([['a'], ['s']]);
    expect(nodeOf(graph, 'end').kind.value.collapsedInto).toBe('s');
  });

  test.each([
    ['has a prompt', [agent('s'), final({ prompt: 'Be brief.' })]],
    ['has a format', [agent('s'), final({ format: 'table' })]],
    ['has two sources', [call('a', []), agent('s', []), final()]],
    ['names a second source', [call('a'), agent('s'), final({ dependsOn: ['a', 's'] })]],
    ['follows a tool', [agent('s'), call('a'), final()]],
    ['follows an object', [agent('s', [], { outputSchema: { type: 'object' } }), final()]],
    ['follows an arm', [branch('c', [agent('s')]), final()]],
    ['follows a step that needs an arm', [branch('c', [call('a')]), agent('s', ['a']), final()]],
    ['follows a loop', [loop('l', [agent('s')]), final()]],
  ])('keeps a final that %s', (_, steps) => {
    const { graph, ledger: written } = compileSteps(steps);
    expect(written.rows.find(({ stepId }) => stepId === 'end').disposition).toBe(Disposition.EMITTED);
    expect(graph.levels.at(-1).stepIds).toEqual(['end']);
  });
});

describe('reconciliation', () => {
  const plan = { steps: [parallel('p', [loop('l', [call('a')])]), agent('s'), final()] };
  const rowsFor = (results) =>
    Object.fromEntries(ledger({ plan, catalog, results }).ledger.rows.map((row) => [row.stepId, row]));

  test('adds up iterations, and marks what did not run or had nothing to do', () => {
    const error = { code: 'tool-failed', message: 'No.' };
    const results = [SUCCEEDED, FAILED, SKIPPED].map((status) => ({
      stepId: 'a',
      status,
      costCents: 2,
      error: status === FAILED ? error : undefined,
    }));
    expect(rowsFor(results)).toMatchObject({
      a: { status: FAILED, costCents: 6, error },
      s: { status: NOT_RUN },
      p: { status: ELIDED },
    });
  });

  test.each([
    [SUCCEEDED, SUCCEEDED, ELIDED],
    [FAILED, SUCCEEDED, SUCCEEDED],
    [FAILED, FAILED, ELIDED],
  ])('a collapsed step is never failed (case %#)', (source, formatter, expected) => {
    expect(
      rowsFor([
        { stepId: 's', status: source },
        { stepId: 'end', status: formatter },
      ]).end.status,
    ).toBe(expected);
  });

  test('takes an earlier ledger in place of the plan, and leaves it unchanged', () => {
    const earlier = ledger({ plan, catalog }).ledger;
    const copy = structuredClone(earlier);
    const results = [{ stepId: 's', status: SUCCEEDED, costCents: 1 }];
    const reconciled = ledger({ ledger: earlier, results });
    expect(reconciled).toEqual(ledger({ plan, catalog, results }));
    expect(ledger({ ledger: reconciled.ledger, results })).toEqual(reconciled);
    expect(earlier).toEqual(copy);
  });

  test.each([
    [{ stepId: 'nope', status: SUCCEEDED }],
    [{ stepId: 's' }],
    [{ stepId: 's', status: SUCCEEDED, costCents: -1 }],
  ])('refuses the result %j', (result) => expect(() => rowsFor([result])).toThrow(InvalidRequestError));
});
