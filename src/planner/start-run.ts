import { buildWorkflow, openRun, type RunBindings, type RunHandle } from '../mastra/index.ts';
import type { CompiledPlan } from './compile-reply.ts';
import type { Turn } from './turn.ts';

/** Resolves when the run has ended or suspended. */
export async function startRun(
  { graph, ledger }: CompiledPlan,
  bindings: RunBindings,
  { input, requestContext, abortSignal }: Turn,
): Promise<RunHandle> {
  const { workflow } = buildWorkflow(graph, { ...bindings, ledger });
  const run = await workflow.createRun();
  const handle = await openRun({ workflow, runId: run.runId, requestContext });
  const cancel = () => run.abortController.abort();
  if (abortSignal?.aborted) cancel();
  abortSignal?.addEventListener('abort', cancel);
  try {
    await run.start({ inputData: input, requestContext });
  } finally {
    abortSignal?.removeEventListener('abort', cancel);
  }
  return handle;
}
