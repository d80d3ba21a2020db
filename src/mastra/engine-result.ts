import { describeFailure, type MastraStepResult, RUN_STATUSES, suspendedIn } from './mastra-results.ts';
import type { RunReport } from './run-report.ts';

/** What Mastra's `start` and `resume` return, with the report beside it. */
export function toRunResult(report: RunReport, steps: Record<string, MastraStepResult>, input: unknown): object {
  const status = RUN_STATUSES[report.outcome];
  const failure = describeFailure(report);
  const waiting = suspendedIn(steps);
  return {
    status,
    runId: report.runId,
    input,
    steps,
    report,
    ...(status === 'success' && { result: report }),
    ...(failure && { error: Object.assign(new Error(failure.message), failure) }),
    ...(status === 'suspended' && {
      suspended: waiting.map(([id]) => [id]),
      suspendPayload: Object.fromEntries(waiting.map(([id, step]) => [id, step.suspendPayload])),
    }),
  };
}
