import { getOrInsert } from "./cache.js";
import type { Curves, Vector } from "./frame.js";

export const pointCountOf = ({ points }: Curves): number => points.length / 4;

/** A cloud's spheres count as one each. */
export const segmentCountOf = (curves: Curves): number => pointCountOf(curves) - ((curves.starts?.length ?? 1) - 1);

const known = new WeakMap<Curves, { low: Vector; high: Vector }>();

/** Holds the splines too, which may swing past their points: by the control points of their Bézier form. */
export function curveBounds(curves: Curves): { low: Vector; high: Vector } {
  return getOrInsert(known, curves, () => {
    const { points: p, starts } = curves;
    const box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
    for (let at = 0, strand = 0; at < p.length; at += 4) {
      if (starts === undefined || at === 4 * starts[strand + 1]) strand++;
      const before = starts === undefined || at === 4 * starts[strand] ? at : at - 4;
      const after = starts === undefined || at + 4 === 4 * starts[strand + 1] ? at : at + 4;
      const radius = p[at + 3] + Math.abs(p[after + 3] - p[before + 3]) / 6;
      for (let axis = 0; axis < 3; axis++) {
        const handle = (p[after + axis] - p[before + axis]) / 6;
        const [ahead, behind] = [after > at ? handle : 0, before < at ? -handle : 0];
        const low = p[at + axis] + Math.min(ahead, behind) - radius;
        const high = p[at + axis] + Math.max(ahead, behind) + radius;
        if (low < box[axis]) box[axis] = low;
        if (high > box[axis + 3]) box[axis + 3] = high;
      }
    }
    return { low: [box[0], box[1], box[2]], high: [box[3], box[4], box[5]] };
  });
}
