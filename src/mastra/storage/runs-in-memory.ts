import { InMemoryDB, WorkflowsInMemory } from '@mastra/core/storage';

/** Enough for an answer that comes twice to find its run. */
const ENDED_RUNS_KEPT = 100;

/** Where a workflow without storage keeps the runs that have asked something. No other process can reach them. */
export class RunsInMemory extends WorkflowsInMemory {
  private readonly workflowName: string;
  private readonly unfinished = new Set<string>();
  private readonly ended = new Set<string>();

  constructor(workflowName: string) {
    super({ db: new InMemoryDB() });
    this.workflowName = workflowName;
  }

  has(runId: string): boolean {
    return this.unfinished.has(runId) || this.ended.has(runId);
  }

  keep(runId: string): void {
    this.unfinished.add(runId);
  }

  async noteEnd(runId: string): Promise<void> {
    if (this.unfinished.delete(runId)) this.ended.add(runId);
    const [oldest] = this.ended;
    if (oldest === undefined || this.ended.size <= ENDED_RUNS_KEPT) return;
    this.ended.delete(oldest);
    await this.deleteWorkflowRunById({ workflowName: this.workflowName, runId: oldest });
  }
}
