import { toBinary, toJson, toJsonString } from '@bufbuild/protobuf';
import { createTool } from '@mastra/core/tools';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Disposition, GraphSchema, StepStatus } from '../../src/index.ts';
import { bindRoleAgents, buildWorkflow, OrchestratorCompileError, reportOf } from '../../src/mastra/index.ts';
import { call, notingTools } from '../support/small-runs.ts';

const start = async ({ workflow }) => (await workflow.createRun()).start({ inputData: {} });

test('takes a graph as a message, JSON, JSON text or bytes, and starts nothing', async () => {
  const { build, bindings, calls } = notingTools();
  const { graph } = build([call('a', 'read')]);
  const forms = [graph, toJson(GraphSchema, graph), toJsonString(GraphSchema, graph), toBinary(GraphSchema, graph)];
  const built = forms.map((form) => buildWorkflow(form, bindings));
  expect(calls).toEqual([]);
  for (const one of built) expect((await start(one)).result.answer).toBe('a:\n  id: a');
});

test.each([{}, { ok: true, graph: {} }, 'not JSON', undefined, new Uint8Array([255])])('refuses %j', (source) => {
  expect(() => buildWorkflow(source, notingTools().bindings)).toThrow(
    expect.objectContaining({ code: 'unsupported-graph' }),
  );
});

test('a missing tool, role or formatter throws before anything runs', () => {
  const { build, bindings } = notingTools();
  const roleAgents = bindRoleAgents();
  const { graph } = build([call('a', 'read'), { id: 'g', kind: 'agent-call', role: 'coder' }], { roleAgents });
  const refusal = (code) => expect.objectContaining({ name: 'RunRefusedError', code });
  expect(() => buildWorkflow(graph, { roleAgents })).toThrow(refusal('unknown-tool'));
  expect(() => buildWorkflow(graph, bindings)).toThrow(refusal('unknown-role'));
  expect(() => buildWorkflow(graph, { ...bindings, roleAgents: { coder: roleAgents.coder } })).toThrow(
    refusal('missing-formatter'),
  );
});

test.each([0, -1, 1.5, Number.NaN])('refuses a maxConcurrency of %d', (maxConcurrency) => {
  expect(() => notingTools().build([call('a', 'read')], { maxConcurrency })).toThrow(RangeError);
});

test('a role without a model fails its step', async () => {
  const built = notingTools().build([{ id: 'g', kind: 'agent-call', role: 'coder' }], { roleAgents: bindRoleAgents() });
  expect((await start(built)).error).toMatchObject({ code: 'agent-execution-failed', stepId: 'g' });
});

test('a ceiling needs no prices if the formatter needs no model', async () => {
  const built = notingTools().build([call('a', 'read')], { context: { costCeilingCents: 1 } });
  expect((await start(built)).status).toBe('success');
});

test('compileWorkflow throws the diagnostics', () => {
  const compile = () => notingTools().build([call('a', 'raed'), { id: 'g', kind: 'agent-call', role: 'coder' }]);
  expect(compile).toThrow(OrchestratorCompileError);
  expect(compile).toThrow(
    expect.objectContaining({
      message: expect.stringContaining('unknown-tool at /steps/0/toolId'),
      diagnostics: expect.arrayContaining([expect.objectContaining({ code: 'unknown-role' })]),
    }),
  );
});

test("compileWorkflow honours a Mastra tool's requireApproval", async () => {
  const pay = createTool({
    id: 'pay',
    description: 'Pays.',
    inputSchema: z.object({ id: z.string() }),
    requireApproval: true,
    execute: () => expect.unreachable(),
  });
  const result = await start(notingTools().build([call('a', 'pay')], { tools: { pay } }));
  expect(reportOf(result).questions).toMatchObject([{ kind: 'gate', toolId: 'pay' }]);
});

test('a graph that would call a tool without the approval that it requires is refused', () => {
  const { build, bindings } = notingTools();
  const tools = { write: { ...bindings.tools.write, requireApproval: true } };
  const steps = [call('a', 'write')];
  expect(() => buildWorkflow(build(steps).graph, { ...bindings, tools })).toThrow(
    expect.objectContaining({ code: 'ungated-tool' }),
  );
  expect(() => buildWorkflow(build(steps, { tools }).graph, { ...bindings, tools })).not.toThrow();
});

test('by levels, a level of one is a then and a wider one a parallel, and each waits for the last', async () => {
  const { build, calls, slowStarted, releaseSlow } = notingTools();
  const steps = [
    call('b', 'slow', { dependsOn: [] }),
    call('c', 'read', { dependsOn: [] }),
    call('d', 'read', { dependsOn: ['c'] }),
  ];
  const built = build([...steps, { id: 'answer', kind: 'final' }], { schedule: 'levels' });
  const shape = built.workflow.serializedStepGraph.map(
    (entry) => entry.step?.id ?? entry.steps.map(({ step }) => step.id),
  );
  expect(shape.filter((id) => !String(id).startsWith('__'))).toEqual([['b', 'c'], 'd', 'answer']);
  void slowStarted.then(() => setTimeout(releaseSlow, 10));
  await start(built);
  expect(calls).toEqual(['c', 'b', 'd']);
});

test('maxConcurrency bounds the calls in flight, in loops too', async () => {
  let [now, most] = [0, 0];
  const count = async () => {
    most = Math.max(most, ++now);
    await new Promise(setImmediate);
    now--;
  };
  const roots = ['a', 'b', 'c'].map((id) => call(id, 'count', { dependsOn: [] }));
  const loop = { id: 'l', kind: 'loop', forEach: 'input.items', maxIterations: 4, concurrency: 4, dependsOn: [] };
  const steps = [...roots, { ...loop, body: [call('d', 'count')] }];
  for (const [maxConcurrency, expected] of [
    [2, 2],
    [undefined, 7],
  ]) {
    const { workflow } = notingTools().build(steps, { tools: { count }, maxConcurrency });
    await (await workflow.createRun()).start({ inputData: { items: [1, 2, 3, 4] } });
    expect(most).toBe(expected);
  }
});

test('an unhandled failure is a failed run that still has its answer and ledger', async () => {
  const group = { id: 'g', kind: 'sequential', steps: ['a', 'b'] };
  const result = await start(notingTools().build([group, call('a', 'fail'), call('b', 'write')]));
  expect(result).toMatchObject({ status: 'failed', steps: { a: { status: 'failed' }, b: { status: 'skipped' } } });
  expect(result.error.message).toBe('Step "a" failed: Down.');
  expect(reportOf(result).answer).toContain('a failed: Down.');
  expect(reportOf(result).ledger.rows.slice(0, 3)).toMatchObject([
    { stepId: 'g', disposition: Disposition.DISSOLVED, status: StepStatus.ELIDED },
    { stepId: 'a', status: StepStatus.FAILED, error: { code: 'tool-execution-failed' } },
    { stepId: 'b', status: StepStatus.BLOCKED },
  ]);
});

test('runs of one workflow share nothing', async () => {
  const { workflow } = notingTools().build([call('a', 'read', { args: { id: '{{input.id}}' } })]);
  const outputOf = async (id) => (await (await workflow.createRun()).start({ inputData: { id } })).steps.a.output;
  expect(await Promise.all([1, 2].map(outputOf))).toEqual([{ id: 1 }, { id: 2 }]);
});

test('a chain of 10,000 steps runs', async () => {
  const { build, calls } = notingTools();
  await start(build(Array.from({ length: 9999 }, (_, index) => call(`s${index}`, 'read'))));
  expect(calls).toHaveLength(9999);
}, 30_000);
