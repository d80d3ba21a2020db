import {
  type Coord,
  coordCenter,
  coordGreedy,
  coordSimplex,
  type Decross,
  decrossDfs,
  decrossTwoLayer,
  type GraphLink,
  type GraphNode,
  graph,
  type Layering,
  sugiyama,
} from 'd3-dag';
import type { Lattice, Stop } from './lattice.ts';

/** The best methods take far more than linear time. Beyond these sizes, quicker ones are used. */
const BEST_PLACING_UP_TO = { stops: 280, links: 340 };
const BEST_ORDERING_UP_TO = { pairs: 120_000 };
const MOST_SLACK = 2;
const SLACK_IGNORED_UP_TO = 1000;
const GAP = 12;

/** Orders each layer so that few links cross, and sets every stop's `across`. Returns the extent across. */
export function spread({ stops, links }: Lattice, breadthOf: (stop: Stop) => number): number {
  const lattice = graph<Stop, undefined>();
  const nodes = new Map(stops.map((stop) => [stop, lattice.node(stop)]));
  for (const { from, to } of links) {
    const [source, target] = [nodes.get(from), nodes.get(to)];
    if (source && target) lattice.link(source, target);
  }

  const byLayer: Layering<Stop, undefined> = (laid) => {
    for (const node of laid.nodes()) node.y = node.data.layer;
    return stops.reduce((last, { layer }) => Math.max(last, layer), 0);
  };
  const places = new Map<unknown, number>(stops.map((stop, index) => [stop, index]));
  const inPlanOrder: Decross<Stop, undefined> = (layers) => {
    const placeOf = ({ data }: (typeof layers)[0][0]) => (data.role === 'node' && places.get(data.node.data)) || 0;
    for (const layer of layers) layer.sort((a, b) => placeOf(a) - placeOf(b));
  };
  const layers = [...Map.groupBy(stops, ({ layer }) => layer).values()];
  const pairs = layers.reduce((sum, { length }) => sum + length ** 2, 0);
  const isSmall = stops.length <= BEST_PLACING_UP_TO.stops && links.length <= BEST_PLACING_UP_TO.links;

  const place = (coord: Coord<Stop, undefined>) =>
    sugiyama()
      .layering(byLayer)
      .decross<Decross<Stop, undefined>>(
        pairs <= BEST_ORDERING_UP_TO.pairs ? decrossTwoLayer().inits([inPlanOrder]) : decrossDfs(),
      )
      .coord(coord)
      .nodeSize(({ data }: GraphNode<Stop, undefined>) => [breadthOf(data), 1] as const)
      .gap([GAP, 1])(lattice).width;
  const packed = Math.max(...layers.map((layer) => layer.reduce((sum, stop) => sum + breadthOf(stop) + GAP, 0)));
  let width = place(isSmall ? coordSimplex().weight(straightness) : coordGreedy());
  // Straight lines can turn a long plan into a staircase that is mostly empty.
  if (width > Math.max(MOST_SLACK * packed, SLACK_IGNORED_UP_TO)) width = place(coordCenter());
  for (const [stop, { x }] of nodes) stop.across = x;
  return width;
}

/** How much it matters that a link is straight: most within a long arrow, least where one sets off or arrives. */
function straightness({ source, target }: GraphLink<Stop, undefined>): readonly [number, number, number] {
  const boxes = Number(source.data.box !== undefined) + Number(target.data.box !== undefined);
  const weight = boxes === 1 ? 1 : boxes === 2 ? 4 : 8;
  return [weight, weight, weight];
}
