/** One ray against a leaf's four triangles: Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". */
import * as jit from "@rayfarm/jit";
import { type Bool, broadcast, type Float, type Int, loadFloats, shuffle } from "@rayfarm/jit";
import { Leaf } from "./layout.js";
import { RaySpace } from "./ray.js";

export interface TriangleHits {
  hit: Bool;
  distance: Float;
  u: Float;
  v: Float;
  triangles: Int;
}

/**
 * Two triangles get opposite values for the edge that they share, to the bit, and zero counts as inside for both.
 * So no ray passes between them.
 */
export function testTriangles(leaf: Int, space: Int, reach: Float): TriangleHits {
  const origin = loadFloats(space, RaySpace.offsets.turnedOrigin);
  const shear = loadFloats(space, RaySpace.offsets.shear);
  const axes = [0, 1, 2].map((axis) => leaf.add(jit.loadByte(space, RaySpace.offsets.axes + axis)));
  const [a, b, c] = [Leaf.offsets.a, Leaf.offsets.b, Leaf.offsets.c].map((vertex) => {
    const [x, y, z] = axes.map((row, axis) => loadFloats(row, vertex).sub(broadcast(origin, axis)));
    return { x: x.sub(z.mul(broadcast(shear, 0))), y: y.sub(z.mul(broadcast(shear, 1))), z };
  });
  const edge = (p: typeof a, q: typeof a): Float => q.x.mul(p.y).sub(q.y.mul(p.x));
  const [wa, wb, wc] = [edge(b, c), edge(c, a), edge(a, b)];
  const inside = wa
    .ge(0)
    .and(wb.ge(0))
    .and(wc.ge(0))
    .or(wa.le(0).and(wb.le(0)).and(wc.le(0)));
  const scale = wa.add(wb).add(wc).reciprocal();
  const [u, v] = [wb.mul(scale), wc.mul(scale)];
  const distance = wa.mul(a.z).add(wb.mul(b.z)).add(wc.mul(c.z)).mul(broadcast(shear, 2)).mul(scale);
  const triangles = Leaf.at(leaf).get("triangles");
  const others = triangles.ne(broadcast(origin.bits(), 3));
  return { hit: inside.and(others).and(distance.gt(0)).and(distance.lt(reach)), distance, u, v, triangles };
}

/** The nearest hit as the row (u, v, triangle, distance), and whether there is one, in every lane. */
export function nearestHit({ hit, distance, u, v, triangles }: TriangleHits): { found: Bool; row: Int } {
  const NONE = 0x7fffffff;
  const keys = hit.select(
    distance
      .bits()
      .and(~3)
      .or(jit.intLanes(0, 1, 2, 3)),
    NONE,
  );
  const nearest = jit.reduceLanes(keys, (x, y) => x.min(y));
  const bytes = nearest.and(3).mul(0x04040404).or(0x03020100);
  const zip = (x: Int, y: Int): Int => shuffle(x, [0, 4, 1, 5], y);
  const pick = (values: Int): Int => jit.pickBytes(values, bytes);
  return { found: nearest.lt(NONE), row: zip(zip(pick(u.bits()), pick(triangles)), zip(pick(v.bits()), nearest)) };
}
