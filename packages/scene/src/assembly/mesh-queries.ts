// What a mesh encloses. These go through every triangle, and are for the few meshes that their boxes single out.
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

/** Cells along each axis of the grid that vertices are welded on. Its cube is below 2^53. */
const WELD_CELLS = 100_000;

/** For each vertex, the first one in the same cell. All of the bottom counts as one cell, which closes it. */
function weld({ positions }: Mesh, bottomAxis: number | undefined): Uint32Array {
  const box = boxOf(positions);
  const grid = sizeOf(box) / WELD_CELLS;
  const cellAlong = (vertex: number, axis: number): number =>
    Math.round((positions[3 * vertex + axis] - box[axis]) / grid + 0.123);
  const firsts = new Map<number, number>();
  return new Uint32Array(positions.length / 3).map((_, vertex) => {
    const isBottom = bottomAxis !== undefined && cellAlong(vertex, bottomAxis) < 10;
    const cell = isBottom
      ? -1
      : (cellAlong(vertex, 0) * (WELD_CELLS + 1) + cellAlong(vertex, 1)) * (WELD_CELLS + 1) + cellAlong(vertex, 2);
    return firsts.get(cell) ?? (firsts.set(cell, vertex), vertex);
  });
}

/** Whether every edge is shared, once vertices are welded. The edges at its very bottom need not be, as in a dome. */
export function isClosed(mesh: Mesh, bottomAxis?: number): boolean {
  const { indices } = mesh;
  const welded = weld(mesh, bottomAxis);
  const edges = new Float64Array(indices.length);
  let count = 0;
  for (let i = 0; i < indices.length; i++) {
    const a = welded[indices[i]];
    const b = welded[indices[i % 3 === 2 ? i - 2 : i + 1]];
    if (a !== b) edges[count++] = Math.min(a, b) * welded.length + Math.max(a, b);
  }
  // In order, shared edges lie in pairs.
  const sorted = edges.subarray(0, count).sort();
  return sorted.every((edge, i) => edge === sorted[i ^ 1]);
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
