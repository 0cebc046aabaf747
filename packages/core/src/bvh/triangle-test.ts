/** One ray against a leaf's four triangles: Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". */
import * as jit from "@rayfarm/jit";
import { broadcast, type Float, type Int, loadFloats } from "@rayfarm/jit";
import { Leaf } from "./layout.js";
import type { RowReader } from "./moving-tree.js";
import { RaySpace } from "./ray.js";

export interface TriangleHits {
  /** The distances' bits. As unsigned numbers, those of misses are above any reach. */
  keys: Int;
  /** 1 where the ray comes from behind, and else 0. */
  behind: Int;
  /** The weights of the second and third vertices. */
  u: Float;
  v: Float;
  triangles: Int;
}

/** With `frontFirst`, a back face counts as this much further: so of two faces that lie back to back, a ray meets the front. */
const BACK_FACE_ULPS = 64;

/**
 * Two triangles get opposite values for the edge that they share, to the bit. A zero counts as inside for both, or,
 * if it is −0 for one of them, for the other. So no ray passes between them.
 */
export function testTriangles(leaf: Int, space: Int, frontFirst: boolean, rows: RowReader = loadFloats): TriangleHits {
  const shear = loadFloats(space, RaySpace.offsets.shear);
  const axes = [0, 1, 2].map((axis) => jit.loadByte(space, RaySpace.offsets.axes + axis));
  const origin = axes.map((offset) => loadFloats(space.add(offset), RaySpace.offsets.origin));
  const [a, b, c] = [Leaf.offsets.a, Leaf.offsets.b, Leaf.offsets.c].map((vertex) => {
    const [x, y, z] = axes.map((offset, axis) => rows(leaf.add(offset), vertex).sub(origin[axis]));
    return { x: x.sub(z.mul(broadcast(shear, 0))), y: y.sub(z.mul(broadcast(shear, 1))), z };
  });
  const edge = (p: typeof a, q: typeof a): Float => q.x.mul(p.y).sub(q.y.mul(p.x));
  const [wa, wb, wc] = [edge(b, c), edge(c, a), edge(a, b)];
  const [ia, ib, ic] = [wa.bits(), wb.bits(), wc.bits()];
  const outside = ia.or(ib).or(ic).lt(0).and(ia.max(ib).max(ic).gt(0));
  const sum = wa.add(wb).add(wc);
  const distance = wa.mul(a.z).add(wb.mul(b.z)).add(wc.mul(c.z)).mul(broadcast(shear, 2)).div(sum);
  const triangles = Leaf.at(leaf).get("triangles");
  const missed = outside.or(triangles.eq(RaySpace.at(space).get("skip")));
  const behind = sum.bits().xor(broadcast(shear, 2).bits()).shr(31);
  const keys = frontFirst ? distance.bits().add(behind.shl(Math.log2(BACK_FACE_ULPS))) : distance.bits();
  return { keys: keys.or(jit.maskBits(missed)), behind, u: wb.div(sum), v: wc.div(sum), triangles };
}
