import { randomUUID } from 'node:crypto';
import type { MastraCompositeStore, RunFence, WorkflowsStorage } from '@mastra/core/storage';
import type { WorkflowRunState, WorkflowRunStatus } from '@mastra/core/workflows';
import { stepPath } from '../../runtime/ids.ts';
import type { StepRecord } from '../../runtime/records.ts';
import { RunRefusedError } from '../../runtime/refusal.ts';
import { claimRun, LEASE_MS } from './lease.ts';
import { fromPage, fromSnapshot, type StoredRun, toPage } from './stored-run.ts';

const HEARTBEAT_MS = 1000;
const UNFINISHED: WorkflowRunStatus[] = ['pending', 'waiting', 'running', 'suspended'];
const domains = new WeakMap<MastraCompositeStore, Promise<WorkflowsStorage>>();

export function workflowsOf(storage: MastraCompositeStore): Promise<WorkflowsStorage> {
  const domain = domains.get(storage) ?? openDomain(storage);
  domains.set(storage, domain);
  return domain;
}

async function openDomain(storage: MastraCompositeStore): Promise<WorkflowsStorage> {
  try {
    if (!storage.disableInit) await storage.init();
    const domain = await storage.getStore('workflows');
    if (await domain?.supportsRunFencing()) return domain as WorkflowsStorage;
    const message = `The storage "${storage.id}" cannot lock a run to one process. Use one that can, such as LibSQL.`;
    throw new RunRefusedError('unsupported-storage', message);
  } catch (error) {
    domains.delete(storage);
    throw error;
  }
}

/**
 * One run in Mastra's storage. Its snapshot is rewritten only when it starts and stops. In between, changed steps
 * are appended as journal pages, so a write costs the same however long the run is.
 */
export class RunStore {
  private readonly storage: WorkflowsStorage;
  private readonly key: { workflowName: string; runId: string; storageVersion: 1 };
  private fence: RunFence | undefined;
  private heartbeat: NodeJS.Timeout | undefined;
  private epoch = '';
  private pages = 0;

  constructor(storage: WorkflowsStorage, workflowName: string, runId: string) {
    this.storage = storage;
    this.key = { workflowName, runId, storageVersion: 1 };
  }

  /** Until `release`, nobody else writes the run, except to cancel it. */
  async claim(on: { cancelled(): void; lost(): void; error(error: unknown): void }): Promise<void> {
    const fence = await claimRun(this.storage, this.key.runId);
    const beat = async () => {
      const { renewed } = await this.storage.renewRunOwnership({ ...fence, leaseMs: LEASE_MS });
      if (!renewed) on.lost();
      else if ((await this.storage.loadWorkflowRunStatus(this.key)) === 'canceled') on.cancelled();
    };
    this.fence = fence;
    this.heartbeat = setInterval(() => beat().catch(on.error), HEARTBEAT_MS).unref();
  }

  async release(): Promise<void> {
    clearInterval(this.heartbeat);
    if (this.fence) await this.storage.releaseRunOwnership(this.fence);
  }

  async load(): Promise<StoredRun | undefined> {
    const snapshot = await this.storage.loadWorkflowSnapshot(this.key);
    const stored = snapshot && fromSnapshot(snapshot);
    if (!stored) return undefined;
    const records = new Map(stored.records.map((record) => [stepPath(record), record]));
    this.epoch = stored.epoch;
    for (this.pages = 0; ; this.pages++) {
      const page = await this.storage.loadWorkflowSnapshot(this.pageKey(this.epoch, this.pages));
      if (!page) return { ...stored, records: [...records.values()] };
      for (const record of fromPage(page)) records.set(stepPath(record), record);
    }
  }

  async append(records: readonly StepRecord[]): Promise<void> {
    const key = this.pageKey(this.epoch, this.pages++);
    await this.storage.persistWorkflowSnapshot({ ...key, snapshot: toPage(key.runId, records), fence: this.fence });
  }

  /** Stores the whole run in place of its snapshot and pages. False, and no change, if it has been cancelled. */
  async replace(snapshotOf: (epoch: string) => WorkflowRunState, resourceId?: string): Promise<boolean> {
    const { epoch: old, pages, fence } = this;
    const epoch = randomUUID();
    const snapshot = snapshotOf(epoch);
    const expectedStatus = snapshot.status === 'canceled' ? undefined : UNFINISHED;
    const written = await this.storage.persistWorkflowSnapshot({
      ...this.key,
      resourceId,
      snapshot,
      fence,
      expectedStatus,
    });
    if (written === false) return false;
    this.epoch = epoch;
    this.pages = 0;
    for (let page = 0; page < pages; page++) await this.storage.deleteWorkflowRunById(this.pageKey(old, page));
    return true;
  }

  async markCancelled(): Promise<void> {
    await this.storage.updateWorkflowState({ ...this.key, opts: { status: 'canceled', expectedStatus: UNFINISHED } });
  }

  private pageKey(epoch: string, page: number): RunStore['key'] {
    return { workflowName: 'condor-journal', runId: `${this.key.runId}:${epoch}:${page}`, storageVersion: 1 };
  }
}
