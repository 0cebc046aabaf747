import { float, pow } from "@rayfarm/jit";
import { fresnelAt } from "../../bsdf/fresnel.js";
import type { SurfaceNode } from "../surface-node.js";

export const layerWeight: SurfaceNode<"layer-weight"> = {
  outputs({ blend, normal }, _, { surface }) {
    const cos = normal.dot(surface.incoming).abs();
    const inside = blend.oneMinus().max(1e-5);
    const bias = blend.clamp(0, 1 - 1e-5);
    const exponent = bias.lt(0.5).select(bias.mul(2), float(0.5).div(bias.oneMinus()));
    return {
      fresnel: fresnelAt(cos, surface.frontFace.select(inside.reciprocal(), inside)),
      facing: pow(cos, exponent).oneMinus(),
    };
  },
};
