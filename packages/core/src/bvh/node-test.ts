/** One ray against a node's four boxes. Nothing here branches. */
import * as jit from "@rayfarm/jit";
import { broadcast, type Int, intLanes, loadFloats, ROW, WORD } from "@rayfarm/jit";
import type { RowReader } from "./moving-tree.js";
import { RaySpace } from "./ray.js";

/** Ize 2013, "Robust BVH Ray Traversal": the far side moves out by more than the test's rounding. */
const FAR_SLACK_ULPS = 8;

/**
 * A key for each box: −1 for a miss, and else the bits of its distance, with its lane's offset in the lowest four.
 * Floats that are not negative order as their bits do, and integer min and max are the quicker on x86.
 */
export function testBoxes(
  node: Int,
  space: Int,
  reach: Int,
  rows: RowReader = loadFloats,
): { keys: Int; missed: jit.Bool } {
  const origin = RaySpace.at(space).get("origin").components;
  const inverse = loadFloats(space, RaySpace.offsets.inverse);
  const [x, y, z] = [0, 1, 2].map((axis) => {
    const nearPlanes = node.add(jit.loadByte(space, RaySpace.offsets.nearPlanes + axis));
    const distanceTo = (planes: Int): Int => rows(planes).sub(origin[axis]).mul(broadcast(inverse, axis)).bits();
    return { near: distanceTo(nearPlanes), far: distanceTo(nearPlanes.xor(ROW)) };
  });
  const near = x.near.max(y.near).max(z.near.max(0));
  const far = x.far.min(y.far).min(z.far.min(reach));
  const missed = near.gt(far.add(FAR_SLACK_ULPS));
  return { keys: keysOf(near, missed), missed };
}

export const keysOf = (near: Int, missed: jit.Bool): Int =>
  jit.mergeBits(jit.int(ROW - 1), intLanes(0, 4, 8, 12), near).or(jit.maskBits(missed));

/**
 * Sorts four rays' keys at once, from the farthest box to the nearest and then the misses.
 * `rise` is how far each ray's stack grows when its hits replace the node.
 */
export function sortKeys(rows: readonly Int[]): { sorted: readonly Int[]; rise: Int } {
  const keys = [...jit.transpose(rows)];
  const rise = keys.reduce((sum, key) => sum.add(key.sar(31)), jit.int(3).spread()).shl(Math.log2(WORD));
  for (const [i, j] of [
    [0, 1],
    [2, 3],
    [0, 2],
    [1, 3],
    [1, 2],
  ])
    [keys[i], keys[j]] = [keys[i].max(keys[j]), keys[i].min(keys[j])];
  return { sorted: jit.transpose(keys), rise };
}

/** A node's links in the order of their sorted keys. */
export function inOrder(links: Int, sorted: Int): Int {
  const offsets = jit.pickBytes(sorted, intLanes(0, 0x04040404, 0x08080808, 0x0c0c0c0c));
  return jit.pickBytes(links, jit.mergeBits(jit.int(0x0c0c0c0c), offsets, jit.int(0x03020100)));
}

/** For each set of lanes, as bits: the byte indices that move those lanes to the front, and then a stack's rise. */
const PACKINGS = new Float32Array(
  Int32Array.from({ length: 16 * 8 }, (_, word) => {
    const lanes = [0, 1, 2, 3].filter((lane) => (((word >> 3) >> lane) & 1) === 1);
    return word % 8 < 4 ? (lanes.at(word % 8) ?? 0) * 0x04040404 + 0x03020100 : (lanes.length - 1) * WORD;
  }).buffer,
);

/** For a ray that stops at any hit, the order hardly matters: the links of the boxes that are hit, as they come. */
export function packHits(missedBytes: Int, links: Int): { links: Int; rise: Int } {
  const packing = missedBytes
    .xor(-1)
    .and(0x08040201)
    .mul(0x01010101)
    .shr(24)
    .mul(2 * ROW)
    .add(jit.addressOf(PACKINGS));
  return { links: jit.pickBytes(links, jit.loadInts(packing)), rise: jit.loadInt(packing, ROW) };
}
