import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { RunFence, WorkflowsStorage } from '@mastra/core/storage';

export const LEASE_MS = 15_000;
const RETRY_MS = 100;
const MACHINE = `${hostname()}:`;

/**
 * Waits until no other process works on the run, and claims it. The storage then refuses every write that carries
 * an earlier fence, so an owner that was wrongly given up for dead makes no further call.
 */
export async function claimRun(storage: WorkflowsStorage, runId: string): Promise<RunFence> {
  const claim = { runId, ownerId: `${MACHINE}${process.pid}:${randomUUID()}`, leaseMs: LEASE_MS };
  for (;;) {
    let result = await storage.claimRunOwnership(claim);
    if (!result.acquired && result.record && hasDied(result.record.ownerId)) {
      result = await storage.claimRunOwnership({ ...claim, force: true, expectedGeneration: result.record.generation });
    }
    if (result.acquired) return { runId, ownerId: claim.ownerId, generation: result.record.generation };
    await delay(RETRY_MS);
  }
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
