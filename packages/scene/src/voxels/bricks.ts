/** Lays a grid out for the tracer. */
import type { Vector } from "../frame-values.js";
import type { VoxelGrid } from "../graph/graph.js";
import { checkLimit, LIMITS } from "../limits.js";
import { add, invert, multiply, scale, scaling, subtract, translation } from "../math/index.js";
import { indexBounds, type Leaf, LEAF_SIDE, type SparseGrid } from "./grid.js";

const BRICK_SIDE = LEAF_SIDE + 1;
const BRICK_VOXELS = BRICK_SIDE ** 3;

/** A leaf fills its own brick, and its first layers are the last of the seven bricks before it. */
const NEIGHBOURS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits): Vector => [bits >> 2, (bits >> 1) & 1, bits & 1]);

/** Calls `use` with each number that the leaf gives the brick which lies `back` from its own, until that returns true. */
function visit(
  { values }: Leaf,
  back: Vector,
  channels: number,
  use: (index: number, value: number) => boolean,
): boolean {
  const [endX, endY, endZ] = back.map((step) => (step === 0 ? LEAF_SIDE : 1));
  const first = ((back[0] * BRICK_SIDE + back[1]) * BRICK_SIDE + back[2]) * LEAF_SIDE;
  for (let x = 0; x < endX; x++)
    for (let y = 0; y < endY; y++) {
      const from = (x * LEAF_SIDE + y) * LEAF_SIDE * channels;
      const to = (first + (x * BRICK_SIDE + y) * BRICK_SIDE) * channels;
      for (let i = 0; i < endZ * channels; i++) {
        const value = values[from + i];
        if (value !== 0 && Number.isFinite(value) && use(to + i, value)) return true;
      }
    }
  return false;
}

/** With `fit`, coordinates from 0 to 1 span the voxels that are not 0. Otherwise they are in the grid's own space. */
export function brickGrid(grid: SparseGrid, fit: boolean, label: string): VoxelGrid {
  const { channels, leaves } = grid;
  const [low, high] = indexBounds(grid) ?? [[0, 0, 0] as const, [0, 0, 0] as const];
  const brickOf = ([x, y, z]: Vector): Vector =>
    [x, y, z].map((index) => Math.floor(index / LEAF_SIDE)) as unknown as Vector;
  const first = brickOf(subtract(low, [1, 1, 1]));
  const size = add(subtract(brickOf(high), first), [1, 1, 1]);
  checkLimit(label, size[0] * size[1] * size[2] * LEAF_SIDE ** 3, "voxels in its box", LIMITS.voxelBox);

  const table = new Uint32Array(size[0] * size[1] * size[2]);
  const copies: [Leaf, Vector, number][] = [];
  let count = 1;
  for (const leaf of leaves)
    for (const back of NEIGHBOURS) {
      if (!visit(leaf, back, channels, () => true)) continue;
      const [x, y, z] = subtract(subtract(brickOf(leaf.origin), back), first);
      copies.push([leaf, back, (table[(x * size[1] + y) * size[2] + z] ||= count++)]);
    }
  checkLimit(label, count * LEAF_SIDE ** 3 * channels, "voxels", LIMITS.voxels);
  const bricks = new Float32Array(count * BRICK_VOXELS * channels);
  for (const [leaf, back, brick] of copies) {
    const start = brick * BRICK_VOXELS * channels;
    visit(leaf, back, channels, (index, value) => {
      bricks[start + index] = value;
      return false;
    });
  }

  const extent = add(subtract(high, low), [1, 1, 1]);
  const toVoxels = fit ? multiply(translation(subtract(low, [0.5, 0.5, 0.5])), scaling(extent)) : invert(grid.toObject);
  return { channels, size, table, bricks, toIndex: multiply(translation(scale(first, -LEAF_SIDE)), toVoxels) };
}
