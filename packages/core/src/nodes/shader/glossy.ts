import type { ShaderNode } from "../shader-node.js";
import { Facets, type Stretch } from "./facets.js";

export const glossy: ShaderNode<"bsdf-anisotropic"> = {
  ignores: ({ anisotropy }) => (anisotropy === 0 ? ["rotation", "tangent"] : []),
  albedo: ({ color }) => color,
  lobes(inputs, { distribution }, frame) {
    const anisotropy = inputs.anisotropy.clamp(-0.99, 0.99);
    const stretch = (): Stretch => ({
      ratio: anisotropy.lt(0).select(anisotropy.add(1).reciprocal(), anisotropy.oneMinus()),
      tangent: inputs.tangent,
      rotation: inputs.rotation,
    });
    const facets = new Facets(
      frame,
      inputs.normal,
      inputs.roughness,
      distribution,
      anisotropy.constant === 0 ? undefined : stretch(),
    );
    const color = inputs.color.max(0).where(frame.reflects, 0);
    const boosted = color.mul(facets.boost(color));
    return [facets.reflection(() => boosted, color)];
  },
};
