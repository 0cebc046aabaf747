/** Strands and points that are written in a scene file, and the children of strands. */
import type { CurveArrays } from "../binary/curves.js";
import type { Children, WrittenPoint } from "../description/curve-schema.js";
import type { CurvesEntry } from "../description/schema.js";
import { toColor, toPair } from "../description/values.js";
import type { CurveAttribute, Pair, Vector } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";

const DEFAULT_RADIUS = 0.01;

const lerp = ([from, to]: Pair, share: number): number => from + (to - from) * share;

function numbersOf(strand: readonly WrittenPoint[], radii: Pair): number[] {
  return strand.flatMap(([x, y, z, radius], index) => [
    x,
    y,
    z,
    radius ?? lerp(radii, index / Math.max(strand.length - 1, 1)),
  ]);
}

export function writtenCurves(entry: CurvesEntry, label: string): CurveArrays {
  const radii = toPair(entry.radius ?? DEFAULT_RADIUS);
  const copies = entry.type === "curves" ? (entry.children?.count ?? 1) : 1;
  const table = (rows: readonly (readonly number[])[] | undefined, width: number): CurveAttribute | undefined =>
    rows && {
      values: Float32Array.from(
        { length: rows.length * copies * width },
        (_, i) => rows[Math.floor(i / width / copies)][i % width],
      ),
      width,
      perPoint: false,
    };
  const colors = (): CurveAttribute | undefined =>
    table(
      entry.colors?.map((color) => toColor(color)),
      3,
    );
  if (entry.type === "points")
    return { points: Float32Array.from(numbersOf(entry.points ?? [], radii)), colors: colors() };

  const guides = (entry.strands ?? []).map((strand) => numbersOf(strand, radii));
  const count = (copies * guides.reduce((sum, { length }) => sum + length, 0)) / 4;
  checkLimit(label, count, "points of strands", LIMITS.curvePoints);
  const [points, starts] = [new Float32Array(4 * count), new Uint32Array(copies * guides.length + 1)];
  const random = randomNumbers(entry.children?.seed ?? 0);
  for (let strand = 0; strand < starts.length - 1; strand++) {
    const guide = guides[Math.floor(strand / copies)];
    if (entry.children) writeChild(points, 4 * starts[strand], guide, entry.children, random);
    else points.set(guide, 4 * starts[strand]);
    starts[strand + 1] = starts[strand] + guide.length / 4;
  }
  return { points, starts, uvs: table(entry.uvs, 2), colors: colors() };
}

/** From 0 up to 1: a Weyl sequence through MurmurHash3's finaliser. */
function randomNumbers(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const first = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
    return ((second ^ (second >>> 16)) >>> 0) / 2 ** 32;
  };
}

function inUnitBall(random: () => number): Vector {
  for (;;) {
    const [x, y, z] = [2 * random() - 1, 2 * random() - 1, 2 * random() - 1];
    if (x * x + y * y + z * z <= 1) return [x, y, z];
  }
}

/** A shortened child follows the first part of its guide's spline, and has all of its radii. */
function writeChild(points: Float32Array, at: number, guide: number[], children: Children, random: () => number): void {
  const [offset, stray, spread] = [inUnitBall(random), inUnitBall(random), toPair(children.spread)];
  // Most stay close and a few stray far, as flyaway hairs do.
  const frizz = children.frizz * random() * random();
  const [last, kept] = [guide.length / 4 - 1, 1 - children.shorten * random()];
  for (let point = 0; point <= last; point++, at += 4) {
    const along = point * kept;
    const [index, t, share] = [Math.floor(along), along % 1, along / last];
    for (let axis = 0; axis < 3; axis++) {
      const [p0, p1] = [guide[4 * Math.max(index - 1, 0) + axis], guide[4 * index + axis]];
      const [p2, p3] = [guide[4 * Math.min(index + 1, last) + axis], guide[4 * Math.min(index + 2, last) + axis]];
      const onGuide = p1 + 0.5 * t * (p2 - p0 + t * (2 * p0 - 5 * p1 + 4 * p2 - p3 + t * (3 * (p1 - p2) + p3 - p0)));
      points[at + axis] = onGuide + offset[axis] * lerp(spread, share) + stray[axis] * frizz * share;
    }
    points[at + 3] = guide[4 * point + 3];
  }
}
