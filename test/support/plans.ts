// Short ways to write plans in tests. Containers take their members inline, which the reader hoists.
import { compile, lower, Severity } from '../../src/index.ts';

export const catalog = {
  tools: [
    { id: 'read', effect: 'read' },
    { id: 'write', effect: 'write' },
    { id: 'destroy', effect: 'destructive' },
    { id: 'costly', effect: 'write', costCents: 15 },
    { id: 'costly-gated', approval: true, costCents: 15 },
  ],
};

export const call = (id, dependsOn?, more?) => ({ id, kind: 'tool-call', toolId: 'read', dependsOn, ...more });
export const write = (id, dependsOn?, more?) => call(id, dependsOn, { toolId: 'write', ...more });
export const reading = (id, reference, dependsOn?) => call(id, dependsOn, { args: { value: `{{${reference}}}` } });
export const agent = (id, dependsOn?, more?) => ({
  id,
  kind: 'agent-call',
  role: 'summarizer',
  prompt: 'Sum up.',
  dependsOn,
  ...more,
});
export const approval = (id, dependsOn?, more?) => ({ id, kind: 'approval', message: 'Go on?', dependsOn, ...more });
export const branch = (id, ifTrue, ifFalse = [], more?) => ({
  id,
  kind: 'branch',
  condition: `input.${id} == true`,
  ifTrue,
  ifFalse,
  ...more,
});
export const loop = (id, body, more?) => ({
  id,
  kind: 'loop',
  body,
  maxIterations: 3,
  until: 'loop.number == 2',
  ...more,
});
export const forEach = (id, body, more?) => ({
  id,
  kind: 'loop',
  body,
  maxIterations: 3,
  forEach: 'input.items',
  ...more,
});
export const parallel = (id, steps, dependsOn?) => ({ id, kind: 'parallel', steps, dependsOn });
export const sequential = (id, steps, dependsOn?) => ({ id, kind: 'sequential', steps, dependsOn });

export const compileSteps = (steps, context?, head?) =>
  compile({ plan: { userMessage: 'Do it.', ...head, steps }, catalog, context });

export const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === Severity.ERROR);

/** Each error as `code@stepId`. */
export const faultsOf = (steps, context?, head?) =>
  errorsOf(compileSteps(steps, context, head)).map(({ code, stepId }) => `${code}@${stepId}`);

function sound(response) {
  if (!response.ok) throw new Error(response.repairPrompt);
  return response;
}

export const graphOf = (steps, context?, head?) => sound(compileSteps(steps, context, head)).graph;
export const nodeOf = (graph, id) => graph.nodes.find((node) => node.id === id);

/** The levels, without the final's, as `a b | c`. */
export function levelsOf(steps) {
  const { levels } = sound(lower({ plan: { steps } }));
  return levels
    .slice(0, -1)
    .map(({ stepIds }) => stepIds.join(' '))
    .join(' | ');
}

/** The ids of the steps whose outputs a prompt is shown. */
export function shownTo(graph, id) {
  const spans = nodeOf(graph, id).kind.value.prompt.sources.flatMap((set) => graph.sourceSets[set].spans);
  return graph.outline
    .filter((_, position) => spans.some(({ start, end }) => start <= position && position < end))
    .map((index) => graph.nodes[index].id);
}

/**
 * Applies the three rules of a node to a graph, with one iteration for each loop. Returns each node's status.
 * It throws if a node comes before one that it has an edge to.
 */
export function statusesOf(graph, { taken = {}, ends = {} } = {}) {
  const statuses = {};
  const statusOf = (id) => {
    if (!Object.hasOwn(statuses, id)) throw new Error(`"${id}" has not settled.`);
    return statuses[id];
  };
  const stops = (status) => ['denied', 'blocked', 'failed'].includes(status);
  const isSkipped = (id) => statusOf(id) === 'skipped';

  function settle(node) {
    if (node.kind.case === 'final' || node.kind.case === 'costGate') return 'succeeded';
    if ([...node.needs, ...node.joins.flatMap(({ anyOf }) => anyOf), ...node.waits].map(statusOf).some(stops))
      return 'blocked';
    if (node.needs.some(isSkipped) || node.joins.some(({ anyOf }) => anyOf.every(isSkipped))) return 'skipped';
    if (node.arm && (taken[node.arm.branchId] ?? false) !== node.arm.when) return 'skipped';
    return ends[node.id] ?? 'succeeded';
  }

  function runBody(loopId, inherited) {
    const body = graph.nodes.filter((node) => node.loopId === loopId);
    for (const node of body) {
      statuses[node.id] = inherited ?? settle(node);
      if (node.kind.case !== 'loop') continue;
      const started = statuses[node.id] === 'succeeded';
      const stop = runBody(node.id, started ? undefined : statuses[node.id]);
      if (started && stop) statuses[node.id] = stop;
    }
    return body.map(({ id }) => statuses[id]).find(stops);
  }
  runBody('', undefined);
  return statuses;
}
