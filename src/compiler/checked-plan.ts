import type { ResolvedStep } from '../plan/resolved-plan.ts';
import type { Prompt } from './passes/compose-prompts.ts';
import type { Cost } from './passes/estimate-cost.ts';
import type { CheckingOrder } from './rules/checking.ts';

/** A plan that passed every check, with all that was decided about it. Nothing else can be emitted. */
export interface CheckedPlan extends CheckingOrder {
  readonly userMessage: string;
  readonly ceilingCents: number | undefined;
  readonly prompts: ReadonlyMap<ResolvedStep, Prompt>;
  readonly collapsedInto: ResolvedStep | undefined;
  readonly cost: Cost;
}
