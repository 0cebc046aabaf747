import type { Float, Vec3 } from "@rayfarm/jit";

/** One to four coordinates. */
export type Point = readonly Float[];

/** The coordinates that a texture of so many dimensions reads. */
export function pointOf(dimensions: "1d" | "2d" | "3d" | "4d", { x, y, z }: Vec3, w: Float): Point {
  return { "1d": [w], "2d": [x, y], "3d": [x, y, z], "4d": [x, y, z, w] }[dimensions];
}

export const dot = (a: Point, b: Point): Float =>
  a.map((part, axis) => part.mul(b[axis])).reduce((sum, term) => sum.add(term));

/** Moves a point off whole coordinates as Cycles does, so that a face which lies on a pattern's edge does not flicker. */
export const nudged = (point: Vec3): Vec3 => point.add(1e-6).mul(0.999999);
