import { fresnelAt } from "../../bsdf/fresnel.js";
import type { SurfaceNode } from "../surface-node.js";

export const fresnel: SurfaceNode<"fresnel"> = {
  outputs({ ior, normal }, _, { surface }) {
    const outside = ior.max(1e-5);
    const eta = surface.frontFace.select(outside, outside.reciprocal());
    return { fac: fresnelAt(normal.dot(surface.incoming).abs(), eta) };
  },
};
