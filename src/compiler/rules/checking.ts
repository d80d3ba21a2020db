import type { Catalog } from '../../catalog/catalog.ts';
import type { Report } from '../../diagnostics/report.ts';
import type { ResolvedPlan } from '../../plan/resolved-plan.ts';
import type { Context } from '../../policy/context.ts';

/** What every rule is given. */
export interface Checking {
  readonly plan: ResolvedPlan;
  /** With the context's overrides applied. */
  readonly catalog: Catalog;
  readonly context: Context;
  readonly report: Report;
}
