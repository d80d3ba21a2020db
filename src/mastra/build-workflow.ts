import { type DefaultEngineType, type Step, Workflow } from '@mastra/core/workflows';
import { Gate, type Graph } from '../gen/condor/v1/graph_pb.ts';
import { Program, promptOf } from '../runtime/program.ts';
import { type GraphSource, readGraph } from '../runtime/read-graph.ts';
import { RunRefusedError } from '../runtime/refusal.ts';
import { isPlainFormatter } from './agents/index.ts';
import { CondorEngine, WORKFLOW_OPTIONS } from './engine.ts';
import { ANYTHING, groupNodes, NodeStep } from './node-step.ts';
import type { BuildOptions } from './options.ts';
import type { RunReport } from './run-report.ts';
import { type BoundTools, bindTools } from './tools/index.ts';

export type CondorWorkflow = Workflow<DefaultEngineType, Step[], string, unknown, unknown, RunReport>;

const engines = new WeakMap<object, CondorEngine>();

/**
 * A Mastra workflow that runs the graph, not yet started. It comes wrapped because a workflow has a `then` method:
 * awaiting one never returns. Throws `RunRefusedError` if the graph could not run on these tools and agents.
 */
export function buildWorkflow(source: GraphSource, options: BuildOptions): { workflow: CondorWorkflow } {
  const graph = readGraph(source);
  const tools = bindTools(options.tools);
  requireGates(graph, tools);
  return assembleWorkflow(graph, { ...options, tools });
}

/** For a graph that was compiled against these very tools, or has already been accepted for them. */
export function assembleWorkflow(source: GraphSource, options: BuildOptions): { workflow: CondorWorkflow } {
  const { schedule = 'edges', maxConcurrency = 1 } = options;
  if (schedule !== 'edges' && schedule !== 'levels') throw new RangeError('"schedule" is "edges" or "levels".');
  if (!(maxConcurrency >= 1) || maxConcurrency % 1 > 0) throw new RangeError('"maxConcurrency" is a count from 1.');
  const program = new Program(readGraph(source));
  const tools = bindTools(options.tools);
  requireBindings(program, tools, options);

  // The hash keeps a stored run from being opened by the workflow of another graph.
  const id = `condor-${program.graph.hash}`;
  const engine = new CondorEngine({ ...options, id, program, tools, schedule });
  const schemas = { inputSchema: ANYTHING, outputSchema: ANYTHING };
  const workflow = new Workflow({ id, ...schemas, executionEngine: engine, options: WORKFLOW_OPTIONS });
  for (const nodes of groupNodes(program, schedule)) {
    const steps: Step[] = nodes.map((node) => new NodeStep(node));
    if (steps.length > 1) workflow.parallel(steps);
    else if (steps[0]) workflow.then(steps[0]);
  }
  workflow.commit();
  engines.set(workflow, engine);
  return { workflow: workflow as unknown as CondorWorkflow };
}

export function engineOf(workflow: CondorWorkflow): CondorEngine {
  const engine = engines.get(workflow);
  if (!engine) throw new TypeError('Pass the "workflow" that buildWorkflow or compileWorkflow returned.');
  return engine;
}

/** Calling a Mastra tool ignores its `requireApproval`, so a catalog that left it out would let the call through. */
function requireGates({ nodes, tools: called }: Graph, tools: BoundTools): void {
  for (const { id } of called.filter((tool) => tools.get(tool.id)?.definition.requireApproval)) {
    const ungated = nodes.find(({ kind }) => {
      if (kind.case === 'agentCall') return kind.value.toolIds.includes(id);
      return kind.case === 'toolCall' && kind.value.toolId === id && kind.value.gate === Gate.NONE;
    });
    if (!ungated) continue;
    const message = `The tool "${id}" requires approval, but step "${ungated.id}" would call it without asking.`;
    throw new RunRefusedError('ungated-tool', `${message} Compile the plan against catalogOf(tools).`);
  }
}

function requireBindings(program: Program, tools: BoundTools, { roleAgents = {} }: BuildOptions): void {
  const missing = program.graph.tools.filter(({ id }) => !tools.has(id)).map(({ id }) => `"${id}"`);
  if (missing.length > 0) {
    throw new RunRefusedError('unknown-tool', `The graph calls tools that are not in "tools": ${missing.join(', ')}.`);
  }
  for (const node of program.graph.nodes) {
    const prompt = promptOf(node);
    if (!prompt) continue;
    const agent = Object.hasOwn(roleAgents, prompt.role) ? roleAgents[prompt.role] : undefined;
    if (agent && !isPlainFormatter(agent)) program.requirePrice(prompt);
    else if (node !== program.final) {
      throw new RunRefusedError('unknown-role', `Step "${node.id}" needs an agent as "roleAgents.${prompt.role}".`);
    } else if (!agent) {
      throw new RunRefusedError('missing-formatter', 'Give "roleAgents.formatter" an agent, or plainFormatter.');
    }
  }
}
