import type { Material } from "@rayfarm/scene/frame";
import { opacityOf, reflectance, surfaceColor } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

export function unlit(material: Material & { type: "unlit" }, inputs: MaterialInputs): Shader {
  const radiance = surfaceColor(material.color, inputs);
  return { albedo: reflectance(radiance), emission: { radiance }, opacity: opacityOf(material.opacity, inputs) };
}
