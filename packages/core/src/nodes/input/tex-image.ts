import { acos, atan2, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { unitOr } from "../../shapes/surface.js";
import type { SurfaceNode } from "../surface-node.js";

/** How much each of a box's three pairs of faces shows, for a normal in the object's space. */
function boxWeights(normal: Vec3, blend: Float): Float[] {
  const n = normal.abs().div(normal.abs().sum()).components;
  const limit = blend.add(1).mul(0.5);
  const others = (axis: number): Float[] => [n[(axis + 1) % 3], n[(axis + 2) % 3]];
  const alone = n.map((own, axis) =>
    others(axis)
      .map((other) => own.gt(limit.mul(own.add(other))))
      .reduce((a, b) => a.and(b)),
  );
  const absent = n.map((own, axis) => own.lt(limit.oneMinus().mul(others(axis)[0].add(others(axis)[1]))));
  const anyAlone = alone[0].or(alone[1]).or(alone[2]);
  return n.map((own, axis) => {
    const against = (other: Float): Float =>
      own.div(own.add(other)).sub(blend.oneMinus().mul(0.5)).div(blend).clamp(0, 1);
    const ofThree = float(2).sub(limit).mul(own).add(limit.sub(1)).div(blend);
    // Where two axes could be left out, the later one is.
    const blended = [0, 1, 2]
      .sort((a, b) => [1, 0, 2][a] - [1, 0, 2][b])
      .reduce((rest, out) => absent[out].select(out === axis ? float(0) : against(n[3 - axis - out]), rest), ofThree);
    const shared = blend.gt(0).select(blended, Number(axis === 0));
    return anyAlone.select(alone[axis].select(1, 0), shared);
  });
}

export const texImage: SurfaceNode<"tex-image"> = {
  outputs({ vector, projectionBlend }, { projection, interpolation, extension }, context) {
    const filtering = { interpolation, extension, separatesAlpha: context.wants("alpha") };
    const at = (u: Float, v: Float): { color: Vec3; alpha: Float } => {
      const { rgb, alpha } = context.image(u, v, filtering);
      return { color: rgb, alpha };
    };
    if (projection === "flat") return at(vector.x, vector.y);
    if (projection !== "box") {
      const centered = vector.mul(2).sub(1);
      const u = float(0.5).sub(atan2(centered.x, centered.y).mul(0.5 / Math.PI));
      if (projection === "tube") return at(u, vector.z);
      return at(
        u,
        acos(unitOr(centered, vec3(0, 0, -1)).z.clamp(-1, 1))
          .mul(1 / Math.PI)
          .oneMinus(),
      );
    }

    const { surface } = context;
    const normal = surface.objectToWorld.transposed(surface.normal);
    const weights = boxWeights(normal, projectionBlend);
    const { x, y, z } = vector;
    const faces = [
      [normal.x.lt(0).select(y.oneMinus(), y), z],
      [normal.y.gt(0).select(x.oneMinus(), x), z],
      [normal.z.gt(0).select(y.oneMinus(), y), x],
    ];
    if (projectionBlend.constant === 0) {
      const [u, v] = [0, 1].map((side) =>
        weights[0].gt(0).select(faces[0][side], weights[1].gt(0).select(faces[1][side], faces[2][side])),
      );
      return at(u, v);
    }
    return faces
      .map(([u, v]) => at(u, v))
      .reduce(
        (sum, { color, alpha }, axis) => ({
          color: sum.color.add(color.mul(weights[axis])),
          alpha: sum.alpha.add(alpha.mul(weights[axis])),
        }),
        { color: vec3(0), alpha: float(0) },
      );
  },
};
