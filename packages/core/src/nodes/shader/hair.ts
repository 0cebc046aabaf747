import { CauchyHair } from "../../bsdf/cauchy-hair.js";
import type { ShaderNode } from "../shader-node.js";

export const hair: ShaderNode<"bsdf-hair"> = {
  albedo: ({ color }) => color,
  lobes: ({ color, offset, roughnessU, roughnessV, tangent }, { component }, { point }) => [
    new CauchyHair(point.wo, {
      tangent: point.toShadingFrame(tangent),
      color: color.max(0),
      shift: offset.neg(),
      roughness: roughnessU,
      radialRoughness: roughnessV,
      transmits: component === "transmission",
    }),
  ],
};
