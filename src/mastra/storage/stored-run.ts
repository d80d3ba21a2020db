import { fromBinary, toBinary } from '@bufbuild/protobuf';
import type { WorkflowRunState, WorkflowRunStatus } from '@mastra/core/workflows';
import type { Json } from '../../expression/json.ts';
import { GraphSchema } from '../../gen/condor/v1/graph_pb.ts';
import { LedgerSchema } from '../../gen/condor/v1/ledger_pb.ts';
import type { StepRecord } from '../../runtime/records.ts';
import { RunRefusedError } from '../../runtime/refusal.ts';
import type { Setup } from '../engine.ts';
import { keyOf, type MastraStepResult } from '../mastra-results.ts';
import type { Schedule } from '../options.ts';

/** Raise it with any change to what is stored or to the turns that a leaf takes, and keep reading the older ones. */
const VERSION = 1;

/** What Mastra expects of every snapshot. */
const UNUSED = { activePaths: [0], activeStepsPath: {}, resumeLabels: {}, waitingPaths: {} };

/** The part of a run that never changes. The graph and the ledger are protobuf, in base64. */
export interface Origin {
  readonly version: number;
  readonly graph: string;
  readonly ledger?: string;
  readonly schedule: Schedule;
}

export interface StoredRun {
  readonly origin: Origin;
  /** Names the journal pages that were written after this snapshot. */
  readonly epoch: string;
  readonly status: WorkflowRunStatus;
  readonly input: Json | undefined;
  readonly requestContext: Record<string, unknown>;
  readonly records: StepRecord[];
}

export function originOf({ program, ledger, schedule }: Setup): Origin {
  const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
  const graph = base64(toBinary(GraphSchema, program.graph));
  return { version: VERSION, graph, ledger: ledger && base64(toBinary(LedgerSchema, ledger)), schedule };
}

export function readOrigin({ graph, ledger, schedule }: Origin) {
  const bytes = (base64: string) => Buffer.from(base64, 'base64');
  return { graph: bytes(graph), ledger: ledger ? fromBinary(LedgerSchema, bytes(ledger)) : undefined, schedule };
}

/** A record is stored as its step's Mastra result, with all but its output as the metadata. */
export function toSnapshot(
  { origin, epoch, status, input, requestContext, records }: StoredRun,
  results: Record<string, MastraStepResult>,
  rest: Pick<WorkflowRunState, 'runId' | 'serializedStepGraph' | 'suspendedPaths' | 'result' | 'error'>,
): WorkflowRunState {
  const steps = records.map(({ output, ...metadata }) => {
    const key = keyOf(metadata);
    return [key, { ...results[key], metadata: { ...metadata, hasOutput: output !== undefined } }];
  });
  return {
    ...UNUSED,
    ...rest,
    status,
    requestContext,
    context: Object.fromEntries([['input', input], ...steps]),
    value: { condor: { ...origin, epoch } } as never,
    timestamp: Date.now(),
  };
}

/** Undefined for a run that Condor did not store. */
export function fromSnapshot({ runId, value, status, context, requestContext = {} }: WorkflowRunState) {
  if (!value?.condor) return undefined;
  const { epoch, ...origin } = value.condor as unknown as Origin & { epoch: string };
  if (origin.version !== VERSION) {
    const message = `Run "${runId}" is stored in format ${origin.version}, which needs a later version of Condor.`;
    throw new RunRefusedError('unsupported-run', message);
  }
  const { input, ...steps } = context;
  const records = Object.values(steps).map((step) => {
    const { output, metadata } = step as unknown as { output: Json; metadata: StepRecord & { hasOutput: boolean } };
    const { hasOutput, ...record } = metadata;
    return hasOutput ? { ...record, output } : record;
  });
  return { origin, epoch, status, input, requestContext, records } satisfies StoredRun;
}

export function stateOf({ status }: StoredRun): 'running' | 'stopped' | 'cancelled' {
  if (status === 'canceled') return 'cancelled';
  return status === 'running' ? 'running' : 'stopped';
}

/** Changed records, in the shape of a finished run so that Mastra leaves them alone. */
export function toPage(runId: string, records: readonly StepRecord[]): WorkflowRunState {
  const empty = { context: {}, serializedStepGraph: [], suspendedPaths: {}, timestamp: Date.now() };
  return { ...UNUSED, ...empty, runId, status: 'success', value: { records: JSON.stringify(records) } };
}

export function fromPage({ value }: WorkflowRunState): StepRecord[] {
  return JSON.parse(value.records ?? '[]');
}
