import type { Vertex } from './vertex.ts';

/** What a vertex comes after, by position: null for an empty place, undefined past the last. */
export function predecessor(vertex: Vertex, index: number): Vertex | null | undefined {
  const { needs, waits } = vertex;
  if (index === 0) return vertex.owner ?? null;
  if (index === 1) return vertex.earlier ?? null;
  if (index === 2) return vertex.implied ?? null;
  return index - 3 < needs.length ? needs[index - 3] : waits[index - 3 - needs.length];
}

const UNSEEN = 0;
const PLACED = -1;

/**
 * Tarjan's algorithm, without recursion. Returns what the roots reach within their own loop, each after its
 * predecessors: alone, or as a list of vertices that wait for each other. What was placed before is passed over.
 */
export function orderedComponents(roots: readonly Vertex[]): (Vertex | Vertex[])[] {
  const ordered: (Vertex | Vertex[])[] = [];
  const path: Vertex[] = [];
  const open: Vertex[] = [];
  let visits = 0;
  const enter = (vertex: Vertex): void => {
    vertex.mark = vertex.low = ++visits;
    vertex.cursor = 0;
    path.push(vertex);
    open.push(vertex);
  };

  for (const root of roots) {
    if (root.mark === UNSEEN) enter(root);
    while (path.length > 0) {
      const vertex = path[path.length - 1] as Vertex;
      const next = predecessor(vertex, vertex.cursor++);
      if (next === null || (next !== undefined && next.step.loop !== vertex.step.loop)) continue;
      if (next !== undefined) {
        if (next.mark === UNSEEN) enter(next);
        else if (next.mark !== PLACED) vertex.low = Math.min(vertex.low, next.mark);
        continue;
      }
      path.pop();
      if (vertex.low < vertex.mark) {
        const parent = path[path.length - 1] as Vertex;
        parent.low = Math.min(parent.low, vertex.low);
      } else if (open[open.length - 1] === vertex) {
        vertex.mark = PLACED;
        ordered.push(open.pop() as Vertex);
      } else {
        const component = open.splice(open.lastIndexOf(vertex));
        for (const member of component) member.mark = PLACED;
        ordered.push(component);
      }
    }
  }
  return ordered;
}

/** Lets a component be ordered again, once some of its edges are gone. */
export function reopen(component: readonly Vertex[]): void {
  for (const vertex of component) vertex.mark = UNSEEN;
}
