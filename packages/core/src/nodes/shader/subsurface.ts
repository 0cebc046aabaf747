import { Lambertian } from "../../bsdf/lambertian.js";
import type { ShaderNode } from "../shader-node.js";

/** As if light left where it entered. */
export const subsurface: ShaderNode<"subsurface-scattering"> = {
  ignores: () => ["scale", "radius", "ior", "roughness", "anisotropy"],
  albedo: ({ color }) => color,
  lobes: ({ color, normal }, _, frame) => [frame.diffuse(normal).place(new Lambertian(color.max(0)))],
};
