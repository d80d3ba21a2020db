import { compile, normalize } from '../compiler/operations.ts';
import { Report, WHOLE_PLAN } from '../diagnostics/report.ts';
import type { Diagnostic } from '../gen/condor/v1/diagnostic_pb.ts';
import type { Graph } from '../gen/condor/v1/graph_pb.ts';
import type { Ledger } from '../gen/condor/v1/ledger_pb.ts';
import type { Plan } from '../plan/schema.ts';
import type { ContextInput } from '../policy/context.ts';
import type { Reply } from './ask-orchestrator.ts';

export interface CompiledPlan {
  /** Normalized, with its templates' steps and the user's message. */
  readonly plan: Plan;
  readonly shapeHash: string;
  readonly graph: Graph;
  readonly ledger: Ledger;
}

export function compileReply(
  { text, cutOff }: Reply,
  host: { readonly catalog: unknown; readonly context: ContextInput },
): { diagnostics: readonly Diagnostic[]; compiled?: CompiledPlan } {
  // Even if it holds a whole plan: what was cut may have taken that plan back.
  if (cutOff) {
    const report = new Report();
    report.error('truncated-plan', WHOLE_PLAN, 'The reply was cut off before its end. Send the whole plan, shorter.');
    return { diagnostics: report.diagnostics };
  }
  const { ok, diagnostics, planJson } = normalize({ ...host, plan: text });
  if (!ok) return { diagnostics };
  // The graph is made from the normal form, so nothing in it tells how the model spelt the plan, or in which attempt.
  const plan: Plan = { ...JSON.parse(planJson), userMessage: host.context.userMessage };
  const { shapeHash, graph, ledger, diagnostics: again } = compile({ ...host, plan });
  return graph && ledger ? { diagnostics, compiled: { plan, shapeHash, graph, ledger } } : { diagnostics: again };
}
