/** Voxel grids as files hold them, in cubes of eight voxels a side. */
import type { Matrix, Vector } from "../frame-values.js";

export const LEAF_SIDE = 8;
export const LEAF_VOXELS = LEAF_SIDE ** 3;

export interface Leaf {
  /** The index of its first voxel: multiples of `LEAF_SIDE`. */
  origin: Vector;
  /** With the channels running fastest, then z, y and x, as in OpenVDB. */
  values: Float32Array;
}

/** All that no leaf holds is 0. */
export interface SparseGrid {
  channels: 1 | 3;
  /** From a voxel's index, at its centre, to the object's space. */
  toObject: Matrix;
  leaves: Leaf[];
}

/** The least and greatest indices of the voxels that are not 0, if there are any. */
export function indexBounds({ channels, leaves }: SparseGrid): [low: Vector, high: Vector] | undefined {
  let [lowX, lowY, lowZ, highX, highY, highZ] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (const { origin, values } of leaves) {
    for (let i = 0; i < values.length; i++) {
      if (values[i] === 0) continue;
      const voxel = (i / channels) | 0;
      const x = origin[0] + (voxel >> 6);
      const y = origin[1] + ((voxel >> 3) & 7);
      const z = origin[2] + (voxel & 7);
      if (x < lowX) lowX = x;
      if (y < lowY) lowY = y;
      if (z < lowZ) lowZ = z;
      if (x > highX) highX = x;
      if (y > highY) highY = y;
      if (z > highZ) highZ = z;
    }
  }
  return lowX > highX
    ? undefined
    : [
        [lowX, lowY, lowZ],
        [highX, highY, highZ],
      ];
}

/** The leaves of a box of voxels, whose `valueAt` takes an index with x running fastest. Empty ones are left out. */
export function leavesOfBox(
  [width, height, depth]: Vector,
  channels: number,
  valueAt: (voxel: number, channel: number) => number,
): Leaf[] {
  const leafAt = (origin: Vector): Leaf => {
    const values = new Float32Array(LEAF_VOXELS * channels);
    for (let voxel = 0; voxel < LEAF_VOXELS; voxel++) {
      const x = origin[0] + (voxel >> 6);
      const y = origin[1] + ((voxel >> 3) & 7);
      const z = origin[2] + (voxel & 7);
      if (x >= width || y >= height || z >= depth) continue;
      for (let channel = 0; channel < channels; channel++)
        values[voxel * channels + channel] = valueAt((z * height + y) * width + x, channel);
    }
    return { origin, values };
  };
  const leaves: Leaf[] = [];
  for (let x = 0; x < width; x += LEAF_SIDE)
    for (let y = 0; y < height; y += LEAF_SIDE)
      for (let z = 0; z < depth; z += LEAF_SIDE) {
        const leaf = leafAt([x, y, z]);
        if (leaf.values.some((value) => value !== 0)) leaves.push(leaf);
      }
  return leaves;
}
