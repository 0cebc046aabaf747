/** A curve through points, shaped as Blender's curve widget shapes it: cubic Béziers with automatic handles. */
import { SAMPLED_INTERVALS } from "./sampled-function.js";

type HandleType = "auto" | "auto-clamped" | "vector";
export type CurvePoint = readonly [x: number, y: number, handle?: HandleType];

type Pair = readonly [number, number];

/** A point, with the ways from it to its two handles. */
interface Knot {
  at: Pair;
  before: Pair;
  after: Pair;
}

/** Straight pieces to a segment. */
const PIECES = 31;

/** What Blender divides a neighbour's distance by, for a handle's length. */
const HANDLE_RATIO = 2.5614;

/** Where Blender takes a curve to be beyond an upright handle. */
const UPRIGHT_HEIGHT = 10_000;

const plus = (a: Pair, b: Pair): Pair => [a[0] + b[0], a[1] + b[1]];
const minus = (a: Pair, b: Pair): Pair => [a[0] - b[0], a[1] - b[1]];
const times = (a: Pair, factor: number): Pair => [a[0] * factor, a[1] * factor];
const lengthOf = ([x, y]: Pair): number => Math.sqrt(x * x + y * y);
const withLength = (way: Pair, length: number): Pair =>
  lengthOf(way) === 0 ? way : times(way, length / lengthOf(way));

function knotAt(points: readonly CurvePoint[], index: number): Knot {
  const pair = (which: number): Pair => [points[which][0], points[which][1]];
  const [isFirst, isLast] = [index === 0, index === points.length - 1];
  const [at, handle = "auto"] = [pair(index), points[index][2]];
  const arriving = isFirst ? minus(pair(1), at) : minus(at, pair(index - 1));
  const leaving = isLast ? arriving : minus(pair(index + 1), at);
  if (handle === "vector") return { at, before: times(arriving, -1 / 3), after: times(leaving, 1 / 3) };

  const tangent = plus(withLength(arriving, 1), withLength(leaving, 1));
  const toward = (neighbor: Pair, sign: number): Pair => {
    const [x, y] = withLength(tangent, (sign * lengthOf(neighbor)) / HANDLE_RATIO);
    if (handle === "auto" || isFirst || isLast) return [x, y];
    // A clamped handle is level at a peak or a trough, and elsewhere never passes its neighbour's height.
    const rise = sign * neighbor[1];
    return [x, arriving[1] * leaving[1] <= 0 ? 0 : rise > 0 ? Math.min(y, rise) : Math.max(y, rise)];
  };
  return { at, before: toward(arriving, -1), after: toward(leaving, 1) };
}

function knotsOf(points: readonly CurvePoint[]): Knot[] {
  const knots = points.map((_, index) => knotAt(points, index));
  if (points.length < 3) return knots;
  // The outer points aim at their neighbours' handles.
  for (const [index, inward] of [
    [0, 1],
    [points.length - 1, -1],
  ]) {
    if ((points[index][2] ?? "auto") !== "auto") continue;
    const [knot, neighbor] = [knots[index], knots[index + inward]];
    const [x, y] = minus(plus(neighbor.at, inward > 0 ? neighbor.before : neighbor.after), knot.at);
    const way: Pair = [x * inward > 0 ? x : 0, y];
    if (lengthOf(way) === 0) continue;
    const after = withLength(way, inward * lengthOf(knot.after));
    knots[index] = { at: knot.at, before: times(after, -1), after };
  }
  return knots;
}

function flatten(from: Knot, to: Knot): Pair[] {
  // Handles that overlap in x are shortened, so that the curve never turns back.
  const overlap = (Math.abs(from.after[0]) + Math.abs(to.before[0])) / (to.at[0] - from.at[0]);
  const scale = overlap > 1 ? 1 / overlap : 1;
  const controls = [from.at, plus(from.at, times(from.after, scale)), plus(to.at, times(to.before, scale)), to.at];
  return Array.from({ length: PIECES + 1 }, (_, piece) => {
    const [t, s] = [piece / PIECES, 1 - piece / PIECES];
    const weights = [s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t];
    return controls.map((control, index) => times(control, weights[index])).reduce(plus);
  });
}

/** Between corners that are in order of x. */
function along(line: readonly Pair[], x: number, beyond: (end: Pair, side: "before" | "after") => number): number {
  const next = line.findIndex((corner) => corner[0] > x);
  if (next === 0) return beyond(line[0], "before");
  if (next < 0) return beyond(line[line.length - 1], "after");
  const [run, rise] = minus(line[next], line[next - 1]);
  return line[next - 1][1] + ((x - line[next - 1][0]) * rise) / run;
}

/**
 * Of two or more points in any order. Beyond the outer ones it is level, or follows their handles if `extrapolates`.
 * As in Blender, it is read from a table that spans the points and `span`, which shows where a curve is steep.
 */
export function curveThrough(points: readonly CurvePoint[], extrapolates: boolean, span: Pair): (x: number) => number {
  const knots = knotsOf(points.toSorted((a, b) => a[0] - b[0]));
  const ends = { before: knots[0], after: knots[knots.length - 1] };
  const heightOf = (line: readonly Pair[], x: number): number =>
    along(line, x, (end, side) => {
      const [run, rise] = ends[side][side];
      if (!extrapolates || Math.abs(x - end[0]) <= 1e-6) return end[1];
      return end[1] + (run === 0 ? Math.sign(rise) * UPRIGHT_HEIGHT : ((x - end[0]) * rise) / run);
    });
  const line = knots.slice(1).flatMap((knot, index) => flatten(knots[index], knot));
  const [start, end] = [Math.min(span[0], ends.before.at[0]), Math.max(span[1], ends.after.at[0])];
  const table = Array.from({ length: SAMPLED_INTERVALS + 1 }, (_, index): Pair => {
    const x = start + ((end - start) * index) / SAMPLED_INTERVALS;
    return [x, heightOf(line, x)];
  });
  return (x) => heightOf(table, x);
}
