import { float, vec3 } from "@rayfarm/jit";
import type { ShaderNode } from "../shader-node.js";
import { Facets } from "./facets.js";
import { indexOf } from "./glass.js";

/** What would be totally reflected is lost. */
export const refraction: ShaderNode<"bsdf-refraction"> = {
  albedo: ({ color }) => color,
  lobes({ color, roughness, ior, normal }, { distribution }, frame) {
    const options = { eta: frame.eta(indexOf(ior)), specular: float(0), specularColor: vec3(1) };
    const facets = new Facets(frame, normal, roughness, distribution);
    return [facets.boundary(options, vec3(0), color.max(0).where(frame.refracts, 0))];
  },
};
