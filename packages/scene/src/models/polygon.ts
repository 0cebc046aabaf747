import earcut from "earcut";

/**
 * Splits a polygon, which may be concave, into triangles of the same winding. `corners` are vertex numbers in
 * `positions`; the result holds places in `corners`, three to a triangle.
 */
export function triangulate(corners: readonly number[], positions: ArrayLike<number>): readonly number[] {
  const count = corners.length;
  if (count <= 3) return count === 3 ? TRIANGLE : [];
  const at = (corner: number, axis: number): number =>
    positions[3 * corners[corner % count] + (axis % 3)] - positions[3 * corners[0] + (axis % 3)];
  /** Twice the area of a triangle of corners, as seen from the end of `axis`. */
  const area = (a: number, b: number, c: number, axis: number): number =>
    (at(b, axis + 1) - at(a, axis + 1)) * (at(c, axis + 2) - at(a, axis + 2)) -
    (at(b, axis + 2) - at(a, axis + 2)) * (at(c, axis + 1) - at(a, axis + 1));

  // Work in the coordinate plane in which the polygon is largest.
  let axis = 0;
  let whole = 0;
  for (let candidate = 0; candidate < 3; candidate++) {
    let sum = 0;
    for (let i = 2; i < count; i++) sum += area(0, i - 1, i, candidate);
    if (Math.abs(sum) > Math.abs(whole)) [axis, whole] = [candidate, sum];
  }
  if (count === 4) return area(0, 1, 2, axis) * area(0, 2, 3, axis) >= 0 ? QUAD : NOTCHED_QUAD;
  if (whole === 0 || !Number.isFinite(whole)) return [];

  const triangles = earcut(corners.flatMap((_, i) => [at(i, axis + 1), at(i, axis + 2)]));
  for (let i = 0; i < triangles.length; i += 3) {
    const [a, b, c] = [triangles[i], triangles[i + 1], triangles[i + 2]];
    if (area(a, b, c, axis) * whole < 0) [triangles[i + 1], triangles[i + 2]] = [c, b];
  }
  return triangles;
}

const TRIANGLE = [0, 1, 2];
const QUAD = [0, 1, 2, 0, 2, 3];
const NOTCHED_QUAD = [1, 2, 3, 1, 3, 0];
