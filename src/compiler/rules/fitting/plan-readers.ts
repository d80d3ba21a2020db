import { StepNames } from '../../../expression/step-names.ts';
import type { ResolvedPlan } from '../../../plan/resolved-plan.ts';
import { PlaceholderCheck } from '../../references/placeholder-check.ts';
import type { Checking } from '../checking.ts';

const readers = new WeakMap<ResolvedPlan, { names: StepNames; placeholders: PlaceholderCheck }>();

/** What a repair needs to read text again as the plan's own. Both index the whole plan, so they are made once. */
export function readersOf({ plan, context }: Checking): { names: StepNames; placeholders: PlaceholderCheck } {
  let made = readers.get(plan);
  if (made === undefined) {
    const names = new StepNames(plan.byId);
    made = {
      names,
      placeholders: new PlaceholderCheck(plan, names, context.userMessage ?? plan.head.userMessage ?? ''),
    };
    readers.set(plan, made);
  }
  return made;
}
