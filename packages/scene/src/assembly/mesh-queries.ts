// What a mesh encloses. These go through every triangle, and are for the few meshes that their boxes single out.
import { getOrInsert } from "../cache.js";
import type { Mesh, Vector } from "../frame.js";
import { cross, dot, subtract } from "../math/index.js";
import { boxOf, sizeOf } from "./box.js";

const SAMPLED_TRIANGLES = 2048;

/** Of the triangle whose indices start at `first`. */
export const cornersOf = ({ positions: p, indices }: Mesh, first: number): Vector[] =>
  [...indices.subarray(first, first + 3)].map((vertex) => [p[3 * vertex], p[3 * vertex + 1], p[3 * vertex + 2]]);

/**
 * From a sample of its triangles: how squarely they face `center`, by area, from 1 for a sphere turned inside out to -1
 * for a plain one.
 */
export function inwardness(mesh: Mesh, center: Vector): number {
  const count = mesh.indices.length / 3;
  const samples = Math.min(count, SAMPLED_TRIANGLES);
  let [signed, total] = [0, 0];
  for (let i = 0; i < samples; i++) {
    const [a, b, c] = cornersOf(mesh, 3 * Math.floor((i * count) / samples));
    const volume = dot(cross(subtract(b, a), subtract(c, a)), subtract(center, a));
    signed += volume;
    total += Math.abs(volume);
  }
  return total > 0 ? signed / total : 0;
}

/** Whether every edge is shared, once vertices are welded. The edges at its very bottom need not be, as in a dome. */
export function isClosed(mesh: Mesh, bottomAxis?: number): boolean {
  const { positions, indices } = mesh;
  const box = boxOf(positions);
  const grid = 1e-5 * sizeOf(box);
  const numbers = new Map<string, number>();
  const welded = Uint32Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const cell = [0, 1, 2].map((axis) => Math.round((positions[3 * vertex + axis] - box[axis]) / grid + 0.123));
    // All of the bottom counts as one vertex, which closes it.
    const key = bottomAxis !== undefined && cell[bottomAxis] < 10 ? "" : cell.join();
    return getOrInsert(numbers, key, () => numbers.size);
  });
  const unshared = new Set<number>();
  for (let i = 0; i < indices.length; i++) {
    const [a, b] = [welded[indices[i]], welded[indices[i % 3 === 2 ? i - 2 : i + 1]]];
    const edge = Math.min(a, b) * numbers.size + Math.max(a, b);
    if (a !== b && !unshared.delete(edge)) unshared.add(edge);
  }
  return unshared.size === 0;
}

/** The distances at which a ray crosses the mesh (Möller and Trumbore 1997). */
export function crossings({ positions: p, indices }: Mesh, [ox, oy, oz]: Vector, [dx, dy, dz]: Vector): number[] {
  const distances = [];
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i],
      b = 3 * indices[i + 1],
      c = 3 * indices[i + 2];
    const ux = p[b] - p[a],
      uy = p[b + 1] - p[a + 1],
      uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a],
      vy = p[c + 1] - p[a + 1],
      vz = p[c + 2] - p[a + 2];
    const tx = ox - p[a],
      ty = oy - p[a + 1],
      tz = oz - p[a + 2];
    const px = dy * vz - dz * vy,
      py = dz * vx - dx * vz,
      pz = dx * vy - dy * vx;
    const determinant = ux * px + uy * py + uz * pz;
    const u = (tx * px + ty * py + tz * pz) / determinant;
    if (!(u >= 0 && u <= 1)) continue;
    const qx = ty * uz - tz * uy,
      qy = tz * ux - tx * uz,
      qz = tx * uy - ty * ux;
    const v = (dx * qx + dy * qy + dz * qz) / determinant;
    const distance = (vx * qx + vy * qy + vz * qz) / determinant;
    if (v >= 0 && u + v <= 1 && distance > 0) distances.push(distance);
  }
  return distances;
}
