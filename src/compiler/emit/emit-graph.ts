import { hash } from 'node:crypto';
import type { CostRange, Graph } from '../../gen/condor/v1/graph_pb.ts';
import { Disposition, type Ledger } from '../../gen/condor/v1/ledger_pb.ts';
import type { Vertex } from '../../lowering/vertex.ts';
import type { CheckedPlan } from '../checked-plan.ts';
import type { Cost } from '../passes/estimate-cost.ts';
import { emitLevels } from './emit-levels.ts';
import { emitNode } from './emit-node.ts';
import { emitModel, emitTool, Tables } from './tables.ts';

/** The one place where a checked plan becomes the graph's generated types. The ledger says what is left out. */
export function emitGraph(checked: CheckedPlan, vertices: readonly Vertex[], ledger: Ledger, shapeHash: string): Graph {
  const { plan, lowered, context, medicalMode, ceilingCents } = checked;
  const emitted = plan.steps.filter(({ index }) => ledger.rows[index]?.disposition === Disposition.EMITTED);
  const levels = emitLevels(emitted, lowered);
  const tables = new Tables();
  const emitting = { checked, ledger, levels, tables };
  const positions = new Uint32Array(plan.steps.length);
  const nodes = vertices.map((vertex, position) => {
    if (vertex.role === 'step') positions[vertex.step.index] = position;
    return emitNode(vertex, emitting);
  });
  if (medicalMode) tables.features.add('medical-mode');
  if (ceilingCents !== undefined) tables.features.add('cost-ceiling');

  const graph: Graph = {
    $typeName: 'condor.v1.Graph',
    hash: '',
    requiredFeatures: [...tables.features].sort(),
    levels: levels.get(undefined) ?? [],
    nodes,
    tools: [...tables.tools].map(emitTool),
    models: [...tables.models].map(emitModel),
    texts: [...tables.texts.keys()],
    userMessage: checked.userMessage,
    inputSchemaJson: context.inputSchema?.json ?? '',
    medicalMode,
    cost: emitCost(checked.cost),
    outline: lowered.sources.outline.map(({ index }) => positions[index] as number),
    sourceSets: tables.sourceSets,
  };
  if (ceilingCents !== undefined) graph.costCeilingCents = ceilingCents;
  graph.hash = hashOf(graph, checked, shapeHash);
  return graph;
}

function emitCost({ min, max }: Cost): CostRange {
  const range: CostRange = { $typeName: 'condor.v1.CostRange', minCents: min, unbounded: max === Infinity };
  if (!range.unbounded) range.maxCents = max;
  return range;
}

// The nodes follow from the plan, which is hashed already, and from what the catalog and context decided.
function hashOf(graph: Graph, { prompts, catalog }: CheckedPlan, shapeHash: string): string {
  const { tools, models, texts, userMessage, inputSchemaJson, medicalMode, costCeilingCents } = graph;
  const contracts = tools
    .map(({ id }) => catalog.tools.get(id))
    .map((tool) => [tool?.approval, tool?.outputSchema?.json]);
  const choices = Array.from(prompts.values(), ({ model, lightModel }) => [model?.id, lightModel?.id]);
  const decided = [
    tools,
    contracts,
    models,
    choices,
    texts,
    userMessage,
    inputSchemaJson,
    medicalMode,
    costCeilingCents,
  ];
  return hash('sha256', shapeHash + JSON.stringify(decided));
}
