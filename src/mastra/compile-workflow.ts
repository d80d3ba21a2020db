import { compile } from '../compiler/operations.ts';
import type { CompileResponse } from '../gen/condor/v1/compiler_pb.ts';
import { type Diagnostic, Severity } from '../gen/condor/v1/diagnostic_pb.ts';
import type { Graph } from '../gen/condor/v1/graph_pb.ts';
import type { Ledger } from '../gen/condor/v1/ledger_pb.ts';
import type { ContextInput } from '../policy/context.ts';
import { assembleWorkflow, type CondorWorkflow } from './build-workflow.ts';
import type { BuildOptions } from './options.ts';
import { bindTools, catalogOf } from './tools/index.ts';

export interface CompileWorkflowOptions extends Omit<BuildOptions, 'ledger'> {
  /** The compiler's context. Its `roles` are by default those of `roleAgents`. */
  readonly context?: ContextInput;
}

export interface CompiledWorkflow {
  readonly workflow: CondorWorkflow;
  readonly graph: Graph;
  readonly ledger: Ledger;
  readonly shapeHash: string;
  /** Warnings and repairs. */
  readonly diagnostics: readonly Diagnostic[];
}

export class OrchestratorCompileError extends Error {
  override readonly name = 'OrchestratorCompileError';
  readonly diagnostics: readonly Diagnostic[];
  /** For the model's next try. */
  readonly repairPrompt: string;

  constructor({ diagnostics, repairPrompt }: CompileResponse) {
    const errors = diagnostics.filter(({ severity }) => severity === Severity.ERROR);
    const lines = errors.map(({ code, path, message }) => `- ${code}${path && ` at ${path}`}: ${message}`);
    super(['The plan does not compile.', ...lines].join('\n'));
    this.diagnostics = diagnostics;
    this.repairPrompt = repairPrompt;
  }
}

/** Compiles a plan, as a value or as a model's text, against live tools, and builds its workflow. */
export function compileWorkflow(plan: unknown, { context, ...options }: CompileWorkflowOptions): CompiledWorkflow {
  const tools = bindTools(options.tools);
  const roles = context?.roles ?? Object.keys(options.roleAgents ?? {});
  const response = compile({ plan, catalog: catalogOf(tools), context: { ...context, roles } });
  const { graph, ledger, shapeHash, diagnostics } = response;
  if (!graph || !ledger) throw new OrchestratorCompileError(response);
  return { ...assembleWorkflow(graph, { ...options, tools, ledger }), graph, ledger, shapeHash, diagnostics };
}
