import { float, vec3 } from "@rayfarm/jit";
import { negatedWhere, unitOr } from "../../shapes/surface.js";
import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";
import { tangentNames, tangentSpaceOf } from "./tangent.js";

export const normalMap: SurfaceNode<"normal-map"> = {
  readsTangents: true,
  attributes: ({ space, uvMap }) => (space === "tangent" ? tangentNames(uvMap) : []),
  outputs({ strength, color }, { space, uvMap, convention }, { surface }) {
    const { normal } = surface;
    const given = color
      .mul(2)
      .sub(1)
      .mul(vec3(1, convention === "directx" ? -1 : 1, 1));
    if (space === "tangent") {
      const scaled = vec3(given.x.mul(strength), given.y.mul(strength), float(1).mix(given.z, strength.clamp(0, 1)));
      const mapped = surface.worldToObject.transposed(tangentSpaceOf(surface, uvMap).toWorld(scaled));
      return { normal: unitOr(negatedWhere(mapped, surface.frontFace.not()), normal) };
    }
    const turned = space.startsWith("blender") ? given.mul(vec3(1, -1, -1)) : given;
    const outward = safeNormalize(space.endsWith("object") ? surface.worldToObject.transposed(turned) : turned);
    return { normal: unitOr(normal.mix(negatedWhere(outward, surface.frontFace.not()), strength.max(0)), normal) };
  },
};
