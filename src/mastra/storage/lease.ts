import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { RunFence, WorkflowsStorage } from '@mastra/core/storage';
import type { WorkflowRunStatus } from '@mastra/core/workflows';
import { toRow } from './stored-run.ts';

const LEASE_MS = 15_000;
const RETRY_MS = 100;
const MACHINE = `${hostname()}:`;

/** The right to work on a run. An owner that was wrongly given up for dead finds out before its next call. */
export interface Lease {
  /** Set if the storage itself refuses the writes of an earlier owner. Otherwise `renew` tells. */
  readonly fence?: RunFence;
  /** False if the run has been taken over. */
  renew(): Promise<boolean>;
  release(run: { readonly mayGoOn: boolean }): Promise<unknown>;
}

/** Waits until no other process holds the lease of this name, and takes it. */
export async function takeLease(storage: WorkflowsStorage, name: string): Promise<Lease> {
  const ownerId = `${MACHINE}${process.pid}:${randomUUID()}`;
  const canFence = storage.supportsGuardedSnapshotWrites() && (await storage.supportsRunFencing());
  for (;;) {
    const lease = await (canFence ? claimOwnership : claimRow)(storage, name, ownerId);
    if (lease) return lease;
    await delay(RETRY_MS);
  }
}

async function claimOwnership(storage: WorkflowsStorage, runId: string, ownerId: string): Promise<Lease | undefined> {
  const claim = { runId, ownerId, leaseMs: LEASE_MS };
  let result = await storage.claimRunOwnership(claim);
  if (!result.acquired && result.record && hasDied(result.record.ownerId)) {
    result = await storage.claimRunOwnership({ ...claim, force: true, expectedGeneration: result.record.generation });
  }
  if (!result.acquired) return undefined;
  const fence = { runId, ownerId, generation: result.record.generation };
  return {
    fence,
    renew: async () => (await storage.renewRunOwnership({ ...fence, leaseMs: LEASE_MS })).renewed,
    release: () => storage.releaseRunOwnership(fence),
  };
}

/** For storage whose only atomic step is to change a row's status, such as Postgres: the status names the owner. */
async function claimRow(storage: WorkflowsStorage, runId: string, ownerId: string): Promise<Lease | undefined> {
  const key = { workflowName: 'condor-lease', runId };
  const owner = ownerId as WorkflowRunStatus;
  const pass = async (expectedStatus: WorkflowRunStatus, status: WorkflowRunStatus, resumeClaimedAt = Date.now()) =>
    (await storage.updateWorkflowState({ ...key, opts: { expectedStatus, status, resumeClaimedAt } })) !== undefined;

  const held = await storage.loadWorkflowSnapshot(key);
  if (held) {
    const isFree = Date.now() - (held.resumeClaimedAt ?? 0) > LEASE_MS || hasDied(held.status);
    if (!isFree || !(await pass(held.status, owner))) return undefined;
  } else {
    const snapshot = { ...toRow(runId, {}), status: owner, resumeClaimedAt: Date.now() };
    await storage.persistWorkflowSnapshot({ ...key, snapshot });
  }
  return {
    renew: () => pass(owner, owner),
    // Making the row is not atomic, so it stays for as long as anyone could compete for the run.
    release: async ({ mayGoOn }) => (await pass(owner, 'success', 0)) && !mayGoOn && storage.deleteWorkflowRunById(key),
  };
}

/** Spares a restart on the same machine the wait for the lease to end. */
function hasDied(ownerId: string): boolean {
  if (!ownerId.startsWith(MACHINE)) return false;
  try {
    // Signal 0 is not sent: it only asks whether the process is there.
    process.kill(Number.parseInt(ownerId.slice(MACHINE.length), 10), 0);
    return false;
  } catch (error) {
    return Object(error).code === 'ESRCH';
  }
}
