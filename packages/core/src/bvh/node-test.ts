/** One ray against a node's four boxes. Nothing here branches. */
import * as jit from "@rayfarm/jit";
import { type Bool, broadcast, type Int, intLanes, loadFloats, ROW, shuffle, WORD } from "@rayfarm/jit";
import { Node } from "./layout.js";
import { RaySpace } from "./ray.js";

/** Ize 2013, "Robust BVH Ray Traversal": the far side moves out by more than the test's rounding. */
const FAR_SLACK_ULPS = 8;

export interface BoxHits {
  hit: Bool;
  /** The bits of the distance to each box. */
  near: Int;
  links: Int;
}

/** Floats that are not negative order as their bits do, and integer min and max are the quicker on x86. */
export function testBoxes(node: Int, space: Int, reach: Int): BoxHits {
  const origin = loadFloats(space, RaySpace.offsets.origin);
  const inverse = loadFloats(space, RaySpace.offsets.inverse);
  const [x, y, z] = [0, 1, 2].map((axis) => {
    const nearPlanes = node.add(jit.loadByte(space, RaySpace.offsets.nearPlanes + axis));
    const distanceTo = (planes: Int): Int =>
      loadFloats(planes).sub(broadcast(origin, axis)).mul(broadcast(inverse, axis)).bits();
    return { near: distanceTo(nearPlanes), far: distanceTo(nearPlanes.xor(ROW)) };
  });
  const near = x.near.max(y.near).max(z.near.max(0));
  const far = x.far.min(y.far).min(z.far.min(reach));
  return { hit: near.le(far.add(FAR_SLACK_ULPS)), near, links: Node.at(node).get("links") };
}

/** A word for each true lane. */
export function bytesOfHits(hit: Bool): Int {
  return jit
    .maskBytes(hit)
    .and(0x01010101 * WORD)
    .mul(0x01010101)
    .shr(24);
}

/** The boxes that are hit come first, from the farthest to the nearest. */
export function sortHits({ hit, near, links }: BoxHits): { links: Int; near: Int } {
  // A key is the distance, rounded down, with its lane's first byte index in the low byte; a miss is −1.
  const keys = near
    .and(~0xff)
    .or(intLanes(0, 4, 8, 12))
    .or(jit.maskBits(hit.not()));
  const swapPairs = (row: Int): Int => shuffle(row, [1, 0, 3, 2]);
  const pairs = shuffle(keys.max(swapPairs(keys)), [0, 4, 2, 6], keys.min(swapPairs(keys)));
  const across = shuffle(pairs, [2, 3, 0, 1]);
  const [high, low] = [pairs.max(across), pairs.min(across)];
  const sorted = shuffle(high.max(swapPairs(low)), [2, 3, 4, 5], low.min(swapPairs(high)));
  const order = jit.pickBytes(sorted, intLanes(0, 0x04040404, 0x08080808, 0x0c0c0c0c)).or(0x03020100);
  return { links: jit.pickBytes(links, order), near: sorted };
}
