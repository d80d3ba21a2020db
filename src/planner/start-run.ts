import { buildWorkflow, openRun, type RunBindings, type RunHandle, type RunReport, reportOf } from '../mastra/index.ts';
import type { CompiledPlan } from './compile-reply.ts';
import type { Turn } from './turn.ts';

export interface StartedRun {
  readonly run: RunHandle;
  readonly report: RunReport;
}

/** Resolves when the run has ended or suspended. */
export async function startRun(
  { graph, ledger }: CompiledPlan,
  bindings: RunBindings,
  { input, requestContext, abortSignal }: Turn,
): Promise<StartedRun> {
  const { workflow } = buildWorkflow(graph, { ...bindings, ledger });
  const run = await workflow.createRun();
  const handle = await openRun({ workflow, runId: run.runId, requestContext });
  const cancel = () => run.abortController.abort();
  if (abortSignal?.aborted) cancel();
  abortSignal?.addEventListener('abort', cancel);
  try {
    return { run: handle, report: reportOf(await run.start({ inputData: input, requestContext })) };
  } finally {
    abortSignal?.removeEventListener('abort', cancel);
  }
}
