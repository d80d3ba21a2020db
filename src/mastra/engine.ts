import { InMemoryDB, WorkflowsInMemory, type WorkflowsStorage } from '@mastra/core/storage';
import { ExecutionEngine, type WorkflowRunStatus } from '@mastra/core/workflows';
import type { Program } from '../runtime/program.ts';
import { RunRefusedError } from '../runtime/refusal.ts';
import { type RunSummary, summarize } from '../runtime/report.ts';
import { describeFailure, RUN_STATUSES, suspendedIn, toStepResults } from './mastra-results.ts';
import type { BuildOptions, Schedule } from './options.ts';
import { RunEvents } from './run-events.ts';
import { type RunReport, withLedger } from './run-report.ts';
import { Session } from './session.ts';
import { RunStore, workflowsOf } from './storage/run-store.ts';
import { type Origin, originOf, stateOf } from './storage/stored-run.ts';
import { messageOf } from './tools/call-result.ts';
import type { BoundTools } from './tools/index.ts';

export type ExecuteParams = Parameters<ExecutionEngine['execute']>[0];

export interface Setup extends BuildOptions {
  readonly id: string;
  readonly program: Program;
  readonly tools: BoundTools;
  readonly schedule: Schedule;
}

export interface Reply {
  readonly questionId: string;
  readonly answer: unknown;
}

/** The key, in the initial state of a `start`, under which `openRun` asks for a stored run to go on. */
export const GO_ON = Symbol('go on');

export const WORKFLOW_OPTIONS = {
  validateInputs: true,
  // The engine stores and locks a run itself. Mastra only marks it as running, to refuse a second `resume`.
  shouldPersistSnapshot: ({ workflowStatus }: { workflowStatus: WorkflowRunStatus }) => workflowStatus === 'running',
  autoRestartActiveRuns: false,
};

type Sessions = Map<string, { session: Session; over: Promise<unknown> }>;

/** The runs that this process is at: by storage, or by engine where there is none. */
const sessions = new WeakMap<object, Sessions>();

/** Runs a workflow's steps by their edges, where Mastra's own engine knows only their order. */
export class CondorEngine extends ExecutionEngine {
  readonly setup: Setup;
  private readonly inMemory = new Map<string, WorkflowsStorage>();
  private encoded: Origin | undefined;

  constructor(setup: Setup) {
    super({ options: WORKFLOW_OPTIONS });
    this.setup = setup;
  }

  readonly warn = (error: unknown): void => this.getLogger().warn(`Workflow ${this.setup.id}: ${messageOf(error)}`);

  /** Starting, resuming and restarting are one thing here: go on from what is stored, with an answer if one is given. */
  async execute<_State, _Input, Output>(params: ExecuteParams): Promise<Output> {
    const events = new RunEvents(this.setup.program, params, this.warn);
    try {
      if (params.timeTravel || params.perStep) {
        throw new RunRefusedError('unsupported-run', 'A compiled workflow cannot time travel or pause at each step.');
      }
      const summary = await this.takeTurn(params, events);
      const steps = toStepResults(this.setup.program, summary);
      events.stopped(summary, steps);
      const report = withLedger(summary, this.setup.ledger);
      const status = RUN_STATUSES[report.outcome];
      const failure = describeFailure(report);
      const waiting = suspendedIn(steps);
      return {
        status,
        runId: params.runId,
        input: params.input,
        steps,
        report,
        ...(status === 'success' && { result: report }),
        ...(failure && { error: Object.assign(new Error(failure.message), failure) }),
        ...(status === 'suspended' && {
          suspended: waiting.map(([id]) => [id]),
          suspendPayload: Object.fromEntries(waiting.map(([id, step]) => [id, step.suspendPayload])),
        }),
      } as Output;
    } catch (error) {
      events.endSpans(new Error(messageOf(error)));
      throw error;
    }
  }

  async report(runId: string): Promise<RunReport> {
    const { program, ledger } = this.setup;
    const { live, storeOf } = await this.locate();
    const run = live.get(this.keyOf(runId))?.session.run;
    if (run) return withLedger(summarize(program, runId, run.records, 'running'), ledger);
    const stored = await storeOf(runId)?.load();
    if (!stored) throw unknownRun(runId);
    return withLedger(summarize(program, runId, stored.records, stateOf(stored)), ledger);
  }

  async cancel(runId: string): Promise<void> {
    const { live, storeOf } = await this.locate();
    const { session, over } = live.get(this.keyOf(runId)) ?? {};
    session?.cancel();
    await storeOf(runId)?.markCancelled();
    await over;
  }

  origin(): Origin {
    this.encoded ??= originOf(this.setup);
    return this.encoded;
  }

  /** Without storage, a run that has asked something is kept for as long as its workflow is. */
  keepInMemory(runId: string): RunStore {
    const storage = new WorkflowsInMemory({ db: new InMemoryDB() });
    this.inMemory.set(runId, storage);
    return new RunStore(storage, this.setup.id, runId);
  }

  private async takeTurn(params: ExecuteParams, events: RunEvents): Promise<RunSummary> {
    const key = this.keyOf(params.runId);
    const state = Object(params.initialState);
    const reply: Reply | undefined = params.resume?.resumePayload ?? state[GO_ON];
    const isNestedStart = params.parentWorkflow !== undefined && !(params.resume || params.restart || GO_ON in state);
    const { live, storeOf } = await this.locate();
    for (let other = live.get(key); other; other = live.get(key)) {
      // The step goes on at once there. Giving the same answer again below changes nothing.
      if (reply) (await other.session.opened)?.answer(reply.questionId, reply.answer);
      await other.over;
    }
    const session = new Session(this, params, events, storeOf(params.runId));
    const summary = session.execute(reply, isNestedStart).finally(() => live.delete(key));
    live.set(key, { session, over: summary.catch(() => {}) });
    return summary;
  }

  private keyOf(runId: string): string {
    return `${this.setup.id}:${runId}`;
  }

  private async locate() {
    const configured = this.setup.storage ?? this.mastra?.getStorage();
    const domain = configured && (await workflowsOf(configured));
    const live: Sessions = sessions.get(domain ?? this) ?? new Map();
    sessions.set(domain ?? this, live);
    const storeOf = (runId: string) => {
      const storage = domain ?? this.inMemory.get(runId);
      return storage && new RunStore(storage, this.setup.id, runId);
    };
    return { live, storeOf };
  }
}

export function unknownRun(runId: string): RunRefusedError {
  return new RunRefusedError('unknown-run', `No run "${runId}" is stored here. Check its id and the storage.`);
}
