import { buildWorkflow, openRun, type RunBindings, type RunHandle, type RunReport, reportOf } from '../mastra/index.ts';
import type { CompiledPlan } from './compile-reply.ts';
import type { Turn } from './turn.ts';

interface StoppedRun {
  readonly run: RunHandle;
  readonly report: RunReport;
}

/** Resolves when the run has ended or suspended. Each turn that shares the run waits with its own signal, which cancels it. */
export type AwaitRun = (signal: AbortSignal | undefined) => Promise<StoppedRun>;

export function startRun(plan: CompiledPlan, bindings: RunBindings, turn: Turn): AwaitRun {
  const stop = new AbortController();
  const stopped = runUntilStopped(plan, bindings, { ...turn, abortSignal: stop.signal });
  return (signal) => forwardingAbort(signal, stop, () => stopped);
}

async function runUntilStopped(
  { graph, ledger }: CompiledPlan,
  bindings: RunBindings,
  { input, requestContext, abortSignal }: Turn,
): Promise<StoppedRun> {
  const { workflow } = buildWorkflow(graph, { ...bindings, ledger });
  const run = await workflow.createRun();
  const handle = await openRun({ workflow, runId: run.runId, requestContext });
  const start = () => run.start({ inputData: input, requestContext });
  return { run: handle, report: reportOf(await forwardingAbort(abortSignal, run.abortController, start)) };
}

async function forwardingAbort<Result>(
  from: AbortSignal | undefined,
  to: AbortController,
  work: () => Promise<Result>,
) {
  const abort = () => to.abort();
  if (from?.aborted) abort();
  from?.addEventListener('abort', abort);
  try {
    return await work();
  } finally {
    from?.removeEventListener('abort', abort);
  }
}
