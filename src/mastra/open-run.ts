import type { RequestContext } from '@mastra/core/request-context';
import type { MastraCompositeStore } from '@mastra/core/storage';
import type { Graph } from '../gen/condor/v1/graph_pb.ts';
import type { Answer, Question } from '../runtime/questions.ts';
import { assembleWorkflow, type CondorWorkflow, engineOf } from './build-workflow.ts';
import { GO_ON, type Reply, unknownRun } from './engine.ts';
import type { RunBindings } from './options.ts';
import { type RunReport, reportOf } from './run-report.ts';
import { RunStore, workflowsOf } from './storage/run-store.ts';
import { readOrigin } from './storage/stored-run.ts';

export type RunLocation = { readonly runId: string; readonly requestContext?: RequestContext } & (
  | { readonly workflow: CondorWorkflow }
  | (RunBindings & { readonly storage: MastraCompositeStore })
);

export interface RunHandle {
  readonly runId: string;
  /** The one that the run started with. */
  readonly graph: Graph;
  report(): Promise<RunReport>;
  /** Those that wait for an answer, also while other steps still run. */
  questions(): Promise<readonly Question[]>;
  /**
   * Takes the answer, and runs on until the run ends or suspends. The same answer again changes nothing.
   * Throws `AnswerError`.
   */
  answer(questionId: string, answer: Answer): Promise<RunReport>;
  /** Runs on after a crash. If another process is at the run, waits for it first. */
  resume(): Promise<RunReport>;
  cancel(): Promise<RunReport>;
}

/** A run that has started: by its workflow, or in any process by its storage and what its graph calls. */
export async function openRun(location: RunLocation): Promise<RunHandle> {
  const { runId, requestContext } = location;
  const { workflow } = 'workflow' in location ? location : await rebuild(location, location.storage, runId);
  const engine = engineOf(workflow);
  const report = () => engine.report(runId);
  const runOn = async (reply?: Reply) => {
    // For an id that is not stored this throws, where `start` would begin a new run.
    await report();
    const run = await workflow.createRun({ runId });
    return reportOf(await run.start({ inputData: undefined, initialState: { [GO_ON]: reply }, requestContext }));
  };
  return {
    runId,
    graph: engine.setup.program.graph,
    report,
    questions: async () => (await report()).questions,
    answer: (questionId, answer) => runOn({ questionId, answer }),
    resume: () => runOn(),
    cancel: () => engine.cancel(runId).then(report),
  };
}

async function rebuild(bindings: RunBindings, storage: MastraCompositeStore, runId: string) {
  const workflows = await workflowsOf(storage);
  const found = runId ? await workflows.getWorkflowRunById({ runId, storageVersion: 1 }) : undefined;
  const stored = found && (await new RunStore(workflows, found.workflowName, runId).load());
  if (!stored) throw unknownRun(runId);
  const { graph, ...options } = readOrigin(stored.origin);
  return assembleWorkflow(graph, { ...bindings, ...options });
}
