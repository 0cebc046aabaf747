// Axis-aligned bounding boxes.
import { getOrInsert } from "../cache.js";
import type { Matrix, Vector } from "../frame.js";

/** The least x, y and z, then the greatest. */
export type Box = readonly number[];

export const sideOf = (box: Box, axis: number): number => box[axis + 3] - box[axis];
export const sizeOf = (box: Box): number => Math.max(sideOf(box, 0), sideOf(box, 1), sideOf(box, 2));
export const centerOf = (box: Box): Vector => [(box[0] + box[3]) / 2, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2];
export const holds = (box: Box, point: Vector): boolean => point.every((x, axis) => x > box[axis] && x < box[axis + 3]);

export function union(boxes: readonly Box[]): Box {
  const all = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (const box of boxes) {
    for (let end = 0; end < 6; end++) all[end] = end < 3 ? Math.min(all[end], box[end]) : Math.max(all[end], box[end]);
  }
  return all;
}

const known = new WeakMap<Float32Array, Box>();

export const boxOf = (points: Float32Array): Box => getOrInsert(known, points, () => measure(points));

function measure(points: Float32Array): Box {
  const box = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (let axis = 0; axis < 3; axis++) {
    for (let i = axis; i < points.length; i += 3) {
      if (points[i] < box[axis]) box[axis] = points[i];
      if (points[i] > box[axis + 3]) box[axis + 3] = points[i];
    }
  }
  return box;
}

/** The box around a transformed one (Arvo, Graphics Gems). */
export function transformBox(m: Matrix, box: Box): Box {
  const moved = [m[3], m[7], m[11], m[3], m[7], m[11]];
  for (let row = 0; row < 3; row++) {
    for (let axis = 0; axis < 3; axis++) {
      const a = m[4 * row + axis] * box[axis];
      const b = m[4 * row + axis] * box[axis + 3];
      moved[row] += Math.min(a, b);
      moved[row + 3] += Math.max(a, b);
    }
  }
  return moved;
}
