import { Workflow } from '@mastra/core/workflows';
import { CondorEngine, type Setup, WORKFLOW_OPTIONS } from './engine.ts';
import { ANYTHING } from './node-step.ts';

type MastraRun = NonNullable<ReturnType<Workflow['runs']['get']>>;

/**
 * A workflow on Condor's engine. Mastra's own holds each run until it ends in this process, which one that nobody
 * answers, or that is answered elsewhere, never does. Here a run that waits is held only while someone else holds it.
 */
export class GraphWorkflow extends Workflow {
  readonly engine: CondorEngine;
  private readonly waiting = new Map<string, WeakRef<MastraRun>>();
  private readonly collected = new FinalizationRegistry<string>((runId) => {
    if (!this.waiting.get(runId)?.deref()) this.waiting.delete(runId);
  });

  constructor(setup: Setup) {
    const engine = new CondorEngine(setup, (runId, mayGoOn) => this.letGo(runId, mayGoOn));
    const schemas = { inputSchema: ANYTHING, outputSchema: ANYTHING };
    super({ id: setup.id, ...schemas, executionEngine: engine, options: WORKFLOW_OPTIONS });
    this.engine = engine;
  }

  override async createRun(options?: Parameters<Workflow['createRun']>[0]): ReturnType<Workflow['createRun']> {
    const run = this.waiting.get(options?.runId ?? '')?.deref();
    // The same object, so that its watchers go on hearing of it.
    if (run) this.runs.set(run.runId, run);
    const created = await super.createRun(options);
    if (options?.runId === undefined) this.engine.randomlyNamed.add(created.abortController);
    return created;
  }

  private letGo(runId: string, mayGoOn: boolean): void {
    const run = this.runs.get(runId);
    this.runs.delete(runId);
    if (!mayGoOn) this.waiting.delete(runId);
    if (!mayGoOn || !run || this.waiting.get(runId)?.deref() === run) return;
    this.waiting.set(runId, new WeakRef(run));
    this.collected.register(run, runId);
  }
}
