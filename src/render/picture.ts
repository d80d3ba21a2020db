import { type Markup, markup } from './markup.ts';
import { drawPlan } from './svg/draw-plan.ts';
import { TooLargeError } from './svg/layout.ts';
import type { PlanView } from './view.ts';

/** For a page: the drawing, or a sentence that says why there is none. */
export function pictureOf(view: PlanView): Markup {
  try {
    return drawPlan(view);
  } catch (error) {
    if (!(error instanceof TooLargeError)) throw error;
    return markup`<p>${error.message}</p>`;
  }
}
