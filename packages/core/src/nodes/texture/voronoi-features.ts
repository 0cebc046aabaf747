/** One octave of Worley's cellular texture (1996), with one site to a cell. */
import { type Float, float, type Int, int, variable, type Vec3, vec3 } from "@rayfarm/jit";
import { lerp, saturate, smoothStep } from "../arithmetic.js";
import { ascending, EUCLIDEAN, type Metric, NEAREST_FIRST, type Neighborhood, searchCells, totalOf } from "./cells.js";
import { pcg, randomColor, randomPoint } from "./hashes.js";
import { dot, type Point } from "./point.js";

/** A cell's random point, from 0 to 1 on each axis, and its colour. */
export interface CellHash {
  point(cell: readonly Int[]): Point;
  color(cell: readonly Int[]): Vec3;
}

export const CELL_HASHES: Record<"jenkins" | "pcg", CellHash> = {
  jenkins: {
    point: (cell) => randomPoint(cell.map((index) => index.toFloat())),
    color: (cell) => randomColor(cell.map((index) => index.toFloat())),
  },
  pcg: {
    point: pcg,
    color(cell) {
      const [r, g, b] = pcg(cell.length === 2 ? [...cell, int(0)] : cell);
      return vec3(r, g, b);
    },
  },
};

export interface Sites extends Neighborhood {
  hash: CellHash;
  metric: Metric;
}

export interface Feature {
  distance: Float;
  color: Vec3;
  /** The site is at `place` from the corner of `cell`. */
  cell: readonly Int[];
  place: Point;
}

const FAR = 3e38;

const cellAt = ({ cell }: Sites, offset: readonly Int[]): Int[] => cell.map((index, axis) => index.add(offset[axis]));

const placeIn = (sites: Sites, cell: readonly Int[]): Point =>
  sites.hash.point(cell).map((part) => part.mul(sites.spread));

/** From the point to the site of a cell. */
const wayTo = (sites: Sites, offset: readonly Int[]): Point =>
  placeIn(sites, cellAt(sites, offset)).map((part, axis) => part.add(offset[axis].toFloat()).sub(sites.local[axis]));

/** The nearest site at rank 1, the next at rank 2. Only its cell is kept while searching, a byte for each axis. */
function ranked(sites: Sites, rank: 1 | 2): { distance: Float; offset: Int[] } {
  const { metric } = sites;
  const best = Array.from({ length: rank }, () => ({ total: variable(float(FAR)), cell: variable(int(0)) }));
  const wanted = best[rank - 1];
  searchCells(sites, {
    order: NEAREST_FIRST,
    metric,
    wholeRows: true,
    matters: (total) => total.lt(wanted.total.get()),
    visit(offset) {
      let total = totalOf(metric, wayTo(sites, offset));
      let cell = offset.reduceRight((packed, part) => packed.shl(8).or(part.and(255)), int(0));
      // Insertion sort: what a place turns away goes on to the next.
      for (const place of best) {
        const held = { total: place.total.get(), cell: place.cell.get() };
        const nearer = total.lt(held.total);
        place.total.set(total.min(held.total));
        place.cell.set(nearer.select(cell, held.cell));
        [total, cell] = [total.max(held.total), nearer.select(held.cell, cell)];
      }
    },
  });
  const offset = sites.cell.map((_, axis) =>
    wanted.cell
      .get()
      .shl(24 - 8 * axis)
      .sar(24),
  );
  return { distance: metric.finish(wanted.total.get()), offset };
}

export function nearest(sites: Sites, rank: 1 | 2): Feature {
  const { distance, offset } = ranked(sites, rank);
  const cell = cellAt(sites, offset);
  return { distance, color: sites.hash.color(cell), cell, place: placeIn(sites, cell) };
}

/** A running smooth minimum, which depends on the order of the cells. Colour and place are left at 0 unless `blendsAll`. */
export function smoothNearest(sites: Sites, width: Float, blendsAll: boolean): Feature {
  const { metric } = sites;
  const distance = variable(float(FAR));
  const blended = Array.from({ length: 3 + sites.cell.length }, () => variable(float(0)));
  const [slope, dipScale] = [float(0.5).div(width.max(1e-30)), width.mul(3).add(1).reciprocal()];
  searchCells(sites, {
    order: ascending(2),
    metric,
    wholeRows: true,
    matters: (total) => metric.finish(total).lt(distance.get().add(width)),
    visit(offset) {
      const way = wayTo(sites, offset);
      const own = metric.finish(totalOf(metric, way));
      const share = smoothStep(saturate(distance.get().sub(own).mul(slope).add(0.5)));
      const dip = width.mul(share).mul(share.oneMinus());
      distance.update((last) => lerp(last, own, share).sub(dip));
      if (!blendsAll) return;
      [...sites.hash.color(cellAt(sites, offset)).components, ...way].forEach((part, index) =>
        blended[index].update((last) => last.mix(part, share).sub(dip.mul(dipScale))),
      );
    },
  });
  const [r, g, b, ...way] = blended.map((part) => part.get());
  const place = way.map((part, axis) => part.add(sites.local[axis]));
  return { distance: distance.get(), color: vec3(r, g, b), cell: sites.cell, place };
}

/** To the nearest of the planes halfway between the nearest site and the others. */
export function distanceToEdge(given: Sites): Float {
  const sites = { ...given, metric: EUCLIDEAN };
  const own = ranked(sites, 1);
  const ownWay = wayTo(sites, own.offset);
  const least = variable(float(FAR));
  searchCells(sites, {
    order: NEAREST_FIRST,
    metric: EUCLIDEAN,
    // A plane is at least half as far as its site is further than the nearest.
    wholeRows: true,
    matters: (total) => total.lt(least.get().mul(2).add(own.distance).square()),
    visit(offset) {
      const way = wayTo(sites, offset);
      const between = way.map((part, axis) => part.sub(ownWay[axis]));
      const middle = way.map((part, axis) => part.add(ownWay[axis]));
      const squared = dot(between, between);
      const distance = dot(middle, between).mul(0.5).div(squared.sqrt());
      least.update((last) => squared.gt(1e-4).select(distance.min(last), last));
    },
  });
  return least.get();
}

/** Half the way from the nearest site to its own nearest neighbour. */
export function sphereRadius(given: Sites): Float {
  const sites = { ...given, metric: EUCLIDEAN };
  const { cell, place } = nearest(sites, 1);
  return ranked({ ...sites, cell, local: place }, 2).distance.mul(0.5);
}
