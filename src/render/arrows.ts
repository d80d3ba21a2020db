import type { LevelView, PlanView, StepView } from './view.ts';

export type ArrowKind = 'need' | 'wait' | 'join' | 'true' | 'false';

export interface Arrow {
  readonly from: StepView;
  readonly to: StepView;
  readonly kind: ArrowKind;
}

/**
 * The edges to draw among the levels of the plan or of one loop, at most one between two steps. Left out are a wait
 * that other arrows imply, and an edge across a loop's border, for which there is always a wait of or for the loop.
 */
export function arrowsOf(levels: readonly LevelView[], view: PlanView): Arrow[] {
  const arrows: Arrow[] = [];
  // For each step, a bit of its own and the bits of all that come before it.
  const seen = new Map<string, { bit: bigint; before: bigint }>();
  for (const to of levels.flatMap(({ junctions, steps }) => [...junctions, ...steps])) {
    const kinds = kindsOfEdges(to);
    let before = 0n;
    for (const id of kinds.keys()) before |= seen.get(id)?.before ?? 0n;
    for (const [id, kind] of kinds) {
      const [from, bit] = [view.steps.get(id), seen.get(id)?.bit];
      if (from === undefined || bit === undefined) continue;
      if (kind !== 'wait' || (before & bit) === 0n) arrows.push({ from, to, kind });
      before |= bit;
    }
    seen.set(to.id, { bit: 1n << BigInt(seen.size), before });
  }
  return arrows;
}

/** Of two edges to the same step, the one that says more is kept. */
function kindsOfEdges({ node: { waits, joins, needs, arm } }: StepView): Map<string, ArrowKind> {
  const kinds = new Map<string, ArrowKind>();
  for (const id of waits) kinds.set(id, 'wait');
  for (const id of joins.flatMap(({ anyOf }) => anyOf)) kinds.set(id, 'join');
  for (const id of needs) kinds.set(id, 'need');
  if (arm) kinds.set(arm.branchId, `${arm.when}`);
  return kinds;
}
