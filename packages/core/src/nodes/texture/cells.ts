/** Searching the cells of a lattice around a point, each of which holds random sites. */
import { type Bool, type Float, float, forRange, type Int, int, pow, when } from "@rayfarm/jit";
import type { Point } from "./point.js";

export interface Neighborhood {
  /** The cell that holds the point, and the point's place within it. */
  cell: readonly Int[];
  local: Point;
  /** Sites lie between a cell's lowest corner and this much further along each axis. */
  spread: Float;
}

export function neighborhoodOf(point: Point, spread: Float): Neighborhood {
  const corner = point.map((part) => part.floor());
  return { cell: corner.map((part) => part.toInt()), local: point.map((part, axis) => part.sub(corner[axis])), spread };
}

/** A distance is `finish` of the `join` of each axis' `term`. Before `finish`, it already sorts as distances do. */
export interface Metric {
  term(difference: Float): Float;
  join(a: Float, b: Float): Float;
  finish(total: Float): Float;
}

const MANHATTAN: Metric = { term: (x) => x.abs(), join: (a, b) => a.add(b), finish: (total) => total };

export const EUCLIDEAN: Metric = { ...MANHATTAN, term: (x) => x.square(), finish: (total) => total.sqrt() };

export const METRICS = {
  euclidean: () => EUCLIDEAN,
  manhattan: () => MANHATTAN,
  chebychev: () => ({ ...MANHATTAN, join: (a, b) => a.max(b) }),
  minkowski: (exponent) => ({
    ...MANHATTAN,
    term: (x) => x.ne(0).select(pow(x.abs(), exponent), 0),
    finish: (total) => total.gt(0).select(pow(total, exponent.reciprocal()).min(1e18), 0),
  }),
} satisfies Record<string, (exponent: Float) => Metric>;

export const totalOf = (metric: Metric, way: Point): Float =>
  way.map((part) => metric.term(part)).reduce((a, b) => metric.join(a, b));

/** The offsets to visit along an axis, for a counter from 0. */
interface Order {
  count: number;
  offset(index: Int): Int;
}

/** 0, -1, 1: the nearest sites come early, and rule out most other cells. */
export const NEAREST_FIRST: Order = { count: 3, offset: (index) => index.shr(1).sub(index.and(1)) };

export const ascending = (reach: number): Order => ({ count: 2 * reach + 1, offset: (index) => index.sub(reach) });

export interface CellSearch {
  order: Order;
  metric: Metric;
  /** Visits a row's cells side by side, without testing each: for short visits, whose latencies then overlap. */
  wholeRows: boolean;
  /** Whether a site at this total could still change the result. */
  matters(total: Float): Bool;
  visit(offset: Int[]): void;
}

/** Branch and bound: skips each layer, row and cell that is too far away to matter. The last axis changes slowest. */
export function searchCells({ local, spread }: Neighborhood, search: CellSearch): void {
  const { order, metric } = search;
  const descend = (offsets: Int[], soFar: Float): void => {
    const axis = local.length - 1 - offsets.length;
    if (axis < 0) return search.visit(offsets);
    if (axis === 0 && search.wholeRows) {
      for (let index = 0; index < order.count; index++) search.visit([order.offset(int(index)), ...offsets]);
      return;
    }
    forRange(0, order.count, 1, (index) => {
      const offset = order.offset(index);
      const toLowest = offset.toFloat().sub(local[axis]);
      const gap = toLowest.max(toLowest.add(spread).neg()).max(0);
      const bound = offsets.length === 0 ? metric.term(gap) : metric.join(soFar, metric.term(gap));
      when(search.matters(bound), () => descend([offset, ...offsets], bound));
    });
  };
  descend([], float(0));
}
