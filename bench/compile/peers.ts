// From plan text to a workflow that can be started, beside Mastra's JSON workflows and LangGraph.
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { Mastra } from '@mastra/core/mastra';
import { createTool } from '@mastra/core/tools';
import { rehydrateWorkflow, validateDynamicWorkflow } from '@mastra/core/workflows';
import { compile, type Graph } from '../../src/index.ts';
import { bindTools, buildWorkflow, plainFormatter } from '../../src/mastra/index.ts';
import { batchFor, type Contender, expectVerdict, race, ratio, table, time } from './measure.ts';
import { type Call, catalog, catalogText, SHAPES } from './workloads.ts';

const execute = async (): Promise<object> => ({});
const liveTools = Object.fromEntries(
  catalog.tools.map(({ id, description }) => [id, createTool({ id, description, execute })]),
);
const options = { tools: bindTools(liveTools), roleAgents: { formatter: plainFormatter } };

function condor(make: () => object): Contender {
  return () => {
    const plan = JSON.stringify(make());
    return () => buildWorkflow(expectVerdict(compile({ plan, catalog: catalogText })).graph as Graph, options);
  };
}

const mastra = new Mastra({ tools: liveTools, logger: false });
const registry = {
  tools: Object.fromEntries(
    catalog.tools.map(({ id, inputSchema, outputSchema }) => [id, { inputSchema, outputSchema }]),
  ),
};

function mastraJson(make: () => { steps: Call[] }): Contender {
  return () => {
    const graph = make().steps.flatMap(({ id, toolId, args = {}, inputRefs = {} }) => {
      const values = Object.entries(args).map(([name, value]) => [name, { value }]);
      const reads = Object.entries(inputRefs).map(([name, { stepId, path }]) => [name, { step: stepId, path }]);
      return [
        { type: 'mapping', id: `${id}-args`, mapConfig: JSON.stringify(Object.fromEntries([...values, ...reads])) },
        { type: 'tool', id, toolId },
      ];
    });
    const text = JSON.stringify({
      id: 'plan',
      inputSchema: { type: 'object' },
      outputSchema: { type: 'object' },
      graph,
    });
    return () => {
      const definition = JSON.parse(text);
      const [issue] = validateDynamicWorkflow(definition, registry);
      if (issue !== undefined) throw new Error(issue.message);
      return rehydrateWorkflow(definition, mastra);
    };
  };
}

const State = Annotation.Root({ outputs: Annotation<object>({ reducer: Object.assign, default: () => ({}) }) });

/** It checks no tool, argument or reference; it only builds the graph. */
function langGraph(make: () => { steps: Call[] }): Contender {
  return () => {
    const text = JSON.stringify(make());
    return () => {
      const { steps }: { steps: Call[] } = JSON.parse(text);
      const graph = new StateGraph<typeof State, typeof State.State, typeof State.Update, string>(State);
      const awaited = new Set(steps.flatMap(({ dependsOn = [] }) => dependsOn));
      for (const { id, args } of steps) graph.addNode(id, async () => ({ outputs: { [id]: args } }));
      for (const { id, dependsOn = [] } of steps) {
        graph.addEdge(dependsOn.length > 1 ? dependsOn : (dependsOn[0] ?? START), id);
        if (!awaited.has(id)) graph.addEdge(id, END);
      }
      return graph.compile();
    };
  };
}

const row = table('Plan text to a runnable workflow', [
  'Plan',
  'Steps',
  'Condor',
  'Peer',
  'Its time',
  'Condor is faster by',
]);
for (const [shape, name, peer] of [
  ['chain', "Mastra's JSON workflows", mastraJson],
  ['wide', 'LangGraph JS', langGraph],
  ['random', 'LangGraph JS', langGraph],
] as const) {
  for (const size of [10, 100, 1000]) {
    const make = () => SHAPES[shape](size);
    const { ours, theirs } = await race({ ours: condor(make), theirs: peer(make) }, batchFor(size));
    row(shape, size, time(ours), name, time(theirs), ratio(theirs, ours));
  }
}
