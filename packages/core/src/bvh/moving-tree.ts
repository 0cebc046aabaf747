/**
 * The trees of a mesh that deforms: one for each interval between two poses, all with the shape of the tree that was
 * built in mid-shutter. Each node and leaf holds its numbers at the interval's start, and is followed by their changes
 * up to its end. So a ray tests boxes that are about as tight as a still mesh's, however far the mesh moves.
 */
import { addressOf, type Float, type Int, int, LANES, loadFloats, loadInt, ROW, WORD } from "@rayfarm/jit";
import { Instance } from "../geometry/layout.js";
import { poseOffsetOf, poseTimeOf } from "../geometry/poses.js";
import type { Arena } from "../runtime/heap.js";
import { Leaf, LINK_ADDRESS, LinkKind, Node } from "./layout.js";

/** Reads four numbers of a node or a leaf. */
export type RowReader = (address: Int, offset?: number) => Float;

const NO_CHANGES = new Float32Array(Leaf.size / WORD);

/** For a `record` of this `size` in the instance's tree, which may be a still one. */
export function rowsAt(record: Int, size: number, instance: Int, time: Float): RowReader {
  // As `poseTimeOf`, less its limits: a ray's time is below 1.
  const intervals = Instance.at(instance).get("poseIntervals");
  const share = time.mul(intervals).sub(time.mul(intervals).floor());
  const toChanges = intervals.gt(0).select(size, int(addressOf(NO_CHANGES)).sub(record));
  return (address, offset) => loadFloats(address, offset).add(loadFloats(address.add(toChanges), offset).mul(share));
}

/** The link to the instance's tree for this time. `root` is that of a still one. */
export function rootAt(instances: Int, time: Float, root: Int): Int {
  const { deforms, interval } = poseTimeOf(instances, time);
  return deforms.select(loadInt(Instance.at(instances).get("poseRoots").add(interval.mul(WORD))), root);
}

const [NODE_BYTES, LEAF_BYTES] = [Node.size + Node.offsets.links, 2 * Leaf.size];

/** For each triangle and interval: in a usual tree, and in one with a node and a leaf for each of its pieces. */
export const MOVING_TREE_BYTES = { typical: 160, most: 2 * (NODE_BYTES + LEAF_BYTES) };

/** Covers the rounding of boxes and vertices that are blended apart, as a share of their coordinates. */
const PADDING = 1 / (1 << 21);

/** Gives the address of a list of roots, one for each interval. */
export function storeMovingTrees(arena: Arena, root: number, intervals: number): number {
  const { heap } = arena;
  const childrenOf = (link: number): Uint32Array => {
    const first = (((link & LINK_ADDRESS) >>> 0) + Node.offsets.links) / WORD;
    return heap.ints.subarray(first, first + LANES);
  };
  const bytesOf = (link: number): number =>
    link === 0
      ? 0
      : (link & LinkKind.node) === 0
        ? LEAF_BYTES
        : childrenOf(link).reduce((sum, child) => sum + bytesOf(child), NODE_BYTES);
  const roots = arena.allocate(intervals * WORD);
  const refitter = new Refitter(arena.allocate(intervals * bytesOf(root)), heap.floats, heap.ints);
  for (let interval = 0; interval < intervals; interval++)
    heap.ints[roots / WORD + interval] = refitter.copy(root, interval);
  return roots;
}

class Refitter {
  /** Of what was last copied: low and high along each axis at the interval's start, and then at its end. */
  readonly #bounds = new Float64Array(12);

  constructor(
    private next: number,
    readonly floats: Float32Array,
    readonly ints: Uint32Array,
  ) {}

  copy(link: number, interval: number): number {
    const source = ((link & LINK_ADDRESS) >>> 0) / WORD;
    const target = this.next;
    const isNode = (link & LinkKind.node) !== 0;
    this.next += isNode ? NODE_BYTES : LEAF_BYTES;
    if (isNode) this.#copyNode(source, target / WORD, interval);
    else this.#copyLeaf(source, target / WORD, interval);
    return target + (link & ~LINK_ADDRESS);
  }

  #copyNode(source: number, target: number, interval: number): void {
    const { floats, ints } = this;
    const bounds = this.#bounds;
    const changes = target + Node.size / WORD;
    for (let lane = 0; lane < LANES; lane++) {
      const child = ints[source + Node.offsets.links / WORD + lane];
      ints[target + Node.offsets.links / WORD + lane] = child === 0 ? 0 : this.copy(child, interval);
      for (let row = 0; row < 6; row++) {
        const outward = row % 2 === 0 ? -1 : 1;
        const padding = outward * PADDING * Math.max(Math.abs(bounds[row]), Math.abs(bounds[row + 6]));
        floats[target + LANES * row + lane] = child === 0 ? -outward * Infinity : bounds[row] + padding;
        floats[changes + LANES * row + lane] = child === 0 ? 0 : bounds[row + 6] - bounds[row];
      }
    }
    this.#clear();
    for (let i = 0; i < 6 * LANES; i++) {
      const start = floats[target + i];
      if (Number.isFinite(start)) this.#include(Math.floor(i / (2 * LANES)), start, start + floats[changes + i]);
    }
  }

  #copyLeaf(source: number, target: number, interval: number): void {
    const { floats, ints } = this;
    this.#clear();
    for (let lane = 0; lane < LANES; lane++) {
      const triangle = ints[source + Leaf.offsets.triangles / WORD + lane];
      ints[target + Leaf.offsets.triangles / WORD + lane] = triangle;
      for (let corner = 0; corner < 3; corner++) {
        const vertex = ints[triangle / WORD + corner];
        for (let axis = 0; axis < 3; axis++) {
          const start = floats[(vertex - poseOffsetOf(interval)) / WORD + axis];
          const end = floats[(vertex - poseOffsetOf(interval + 1)) / WORD + axis];
          const at = target + ((3 * corner + axis) * ROW) / WORD + lane;
          floats[at] = start;
          floats[at + Leaf.size / WORD] = end - start;
          this.#include(axis, start, end);
        }
      }
    }
  }

  #clear(): void {
    for (let i = 0; i < 12; i++) this.#bounds[i] = i % 2 === 0 ? Infinity : -Infinity;
  }

  #include(axis: number, start: number, end: number): void {
    const bounds = this.#bounds;
    if (start < bounds[2 * axis]) bounds[2 * axis] = start;
    if (start > bounds[2 * axis + 1]) bounds[2 * axis + 1] = start;
    if (end < bounds[2 * axis + 6]) bounds[2 * axis + 6] = end;
    if (end > bounds[2 * axis + 7]) bounds[2 * axis + 7] = end;
  }
}
