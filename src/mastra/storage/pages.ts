import type { WorkflowsStorage } from '@mastra/core/storage';
import type { StepRecord } from '../../runtime/records.ts';
import { toRow } from './stored-run.ts';

/**
 * The changes to a run since its snapshot, as numbered rows. Storage that can fence writes a page only where there
 * is none, so an empty one seals the journal against its writer. That costs half of what Mastra's fence does.
 */
export class Pages {
  private readonly storage: WorkflowsStorage;
  private readonly name: string;
  private count = 0;

  constructor(storage: WorkflowsStorage, name: string) {
    this.storage = storage;
    this.name = name;
  }

  /** False if the journal has been sealed. */
  async append(records: readonly StepRecord[]): Promise<boolean> {
    const key = this.keyOf(this.count);
    const snapshot = toRow(key.runId, { records: JSON.stringify(records) });
    // No page has this status, so none is overwritten.
    const written = await this.storage.persistWorkflowSnapshot({ ...key, snapshot, expectedStatus: 'pending' });
    if (written === false) return false;
    if (records.length > 0) this.count++;
    return true;
  }

  /** Oldest first. */
  async read({ seal }: { seal: boolean }): Promise<StepRecord[]> {
    const pages: StepRecord[][] = [];
    for (;;) {
      const page = await this.storage.loadWorkflowSnapshot(this.keyOf(this.count));
      const records: StepRecord[] = JSON.parse(page?.value.records ?? '[]');
      if (records.length > 0) this.count = pages.push(records);
      else if (page || !seal || (await this.append([]))) return pages.flat();
    }
  }

  /** A seal stays, for a writer that was only paused. It holds nothing of the run but its id. */
  async remove(): Promise<void> {
    for (let page = 0; page < this.count; page++) await this.storage.deleteWorkflowRunById(this.keyOf(page));
  }

  private keyOf(page: number) {
    return { workflowName: 'condor-journal', runId: `${this.name}:${page}`, storageVersion: 1 } as const;
  }
}
