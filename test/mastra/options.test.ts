import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { RequestContext } from '@mastra/core/request-context';
import { createTool } from '@mastra/core/tools';
import { LibSQLStore } from '@mastra/libsql';
import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  bindRoleAgents,
  bindTools,
  buildWorkflow,
  catalogOf,
  openRun,
  reportOf,
  runModelOutputFirewall,
  selectBudgetedTools,
} from '../../src/mastra/index.ts';
import { scratchFolder } from '../support/condor.ts';
import { call, notingTools } from '../support/small-runs.ts';

const { build, bindings } = notingTools();
const steps = [call('a', 'write')];
const built = build(steps);
const { graph, workflow } = built;
const execute = async () => null;

test('compileWorkflow takes the fields of the context beside its other options', async () => {
  const made = build([...steps, { id: 'end', kind: 'final' }], {
    medicalMode: true,
    costCeilingCents: 7,
    context: { toolOverrides: { write: { costCents: 3 } } },
    userMessage: 'Another request.',
  });
  expect(made.graph).toMatchObject({ medicalMode: true, costCeilingCents: 7, tools: [{ costCents: 3 }] });
  expect(JSON.stringify(made.graph)).toContain('Another request.');
  const { questions } = reportOf(await (await made.workflow.createRun()).start({ inputData: {} }));
  expect(questions).toMatchObject([{ reason: 'medical' }]);
});

test.each([
  ['Did you mean "costCeilingCents"?', () => build(steps, { costCeiling: 1 })],
  ['given twice', () => build(steps, { medicalMode: true, context: { medicalMode: false } })],
  ['"context" is an object', () => build(steps, { context: '{"medicalMode":true}' })],
  ['already compiled, has no option "medicalMode"', () => buildWorkflow(graph, { ...bindings, medicalMode: true })],
  ['needs an object of options', () => buildWorkflow(graph)],
  ['Pass the "graph"', () => buildWorkflow(built, bindings)],
  ['Did you mean "storage"?', () => openRun({ ...bindings, runId: 'r', storag: {} })],
  ['given a workflow, has no option "onEvent"', () => openRun({ workflow, runId: 'r', onEvent() {} })],
  ['needs "runId"', () => openRun({ workflow })],
  ['It takes: roles, env, catalog.', () => bindRoleAgents({ models: [{ id: 'm' }] })],
  ['is a list of models', () => bindRoleAgents({ catalog: { tools: [] } })],
  ['no option "baseURL"', () => bindRoleAgents({ catalog: [{ id: 'openai/gpt-oss', baseURL: 'http://127.0.0.1' }] })],
  ['Did you mean "processors"?', () => runModelOutputFirewall('Hi', { outputProcessors: [] })],
  ['Did you mean "maxTools"?', () => selectBudgetedTools([], { maxTool: 1 })],
  ['Did you mean "requireApproval"?', () => bindTools({ pay: { execute, requiresApproval: true } })],
  ['Did you mean "costCents"?', () => bindTools({ pay: { execute, cost: 5 } })],
])('what would be passed over is refused: %s', async (message, use) => {
  await expect(Promise.try(use)).rejects.toThrow(message);
});

test('a model in the place of an agent is refused before anything runs', () => {
  const formatter = createOpenAICompatible({ name: 'own', baseURL: 'http://127.0.0.1' })('m');
  expect(() => build(steps, { roleAgents: { formatter } })).toThrow('"roleAgents.formatter" is not an agent');
});

test('tools may come in a map, be copies of Mastra tools, and have fields of their own', () => {
  const pay = createTool({ id: 'pay', description: 'Pays.', inputSchema: z.object({}), execute });
  const tools = new Map([
    ['pay', { ...pay, effect: 'destructive' }],
    ['look', { execute, title: 'Look', client: {} }],
    ...bindTools({ note: { execute, effect: 'read' } }),
  ]);
  expect(catalogOf(tools).tools).toMatchObject([{ effect: 'destructive' }, { id: 'look' }, { effect: 'read' }]);
});

test.each(['requireApproval', 'needsApproval', 'approval'])('a graph may not pass over %s', (field) => {
  const tools = { write: { execute, [field]: true } };
  expect(() => buildWorkflow(graph, { ...bindings, tools })).toThrow('would call it without asking');
});

test('a request in medical mode makes no unasked write through a graph compiled without it', async () => {
  const { build, calls } = notingTools();
  const requestContext = new RequestContext([['medicalMode', true]]);
  const start = async (toolId) =>
    (await build([call(toolId, toolId)]).workflow.createRun()).start({ inputData: {}, requestContext });
  await expect(start('write')).rejects.toMatchObject({ code: 'ungated-tool' });
  expect([(await start('read')).status, calls]).toEqual(['success', ['read']]);
});

test('a run id that another graph has used is refused before any call', async () => {
  const storage = new LibSQLStore({ id: 'runs', url: `file:${join(scratchFolder(), 'runs.db')}` });
  const start = async (stepId) => {
    const run = await build([call(stepId, 'write')], { storage }).workflow.createRun({ runId: 'chat-1' });
    return reportOf(await run.start({ inputData: {} }));
  };
  expect(await start('first')).toMatchObject({ outcome: 'succeeded' });
  await expect(start('second')).rejects.toMatchObject({ code: 'run-id-taken' });
  expect(await start('first')).toMatchObject({ outcome: 'succeeded' });
});

test('a wide group in an arm, kept as a synthesizer, runs only in that arm', async () => {
  const calls = (prefix) =>
    Array.from({ length: 8 }, (_, index) => ({ ...call(`${prefix}${index}`, 'write'), dependsOn: [] }));
  const group = { id: 'group', kind: 'parallel', steps: calls('in'), dependsOn: calls('root').map(({ id }) => id) };
  const made = build([
    ...calls('root'),
    { id: 'check', kind: 'branch', condition: 'input.go == true', ifTrue: [group] },
  ]);
  expect(made.graph.nodes.map(({ id }) => id)).toContain('__synth_group:start');
  for (const [go, status] of [
    [true, 'succeeded'],
    [false, 'skipped'],
  ]) {
    const { steps: ended } = reportOf(await (await made.workflow.createRun()).start({ inputData: { go } }));
    expect(ended.find(({ stepId }) => stepId === 'in7').status).toBe(status);
  }
});
