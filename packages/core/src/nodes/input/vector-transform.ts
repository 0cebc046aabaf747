import type { Vec3 } from "@rayfarm/jit";
import type { Affine } from "../../geometry/affine.js";
import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const vectorTransform: SurfaceNode<"vector-transform"> = {
  outputs({ vector }, { vectorType, convertFrom, convertTo }, { surface }) {
    if (convertFrom === convertTo) return { vector };
    const apply = (given: Vec3, map: Affine): Vec3 =>
      vectorType === "normal"
        ? safeNormalize(map.forNormals().direction(given))
        : vectorType === "point"
          ? map.point(given)
          : map.direction(given);
    const out =
      convertFrom === "world" ? [] : [convertFrom === "object" ? surface.objectToWorld : surface.cameraToWorld];
    const into =
      convertTo === "world" ? [] : [convertTo === "object" ? surface.worldToObject : surface.cameraToWorld.inverse()];
    return { vector: [...out, ...into].reduce(apply, vector) };
  },
};
