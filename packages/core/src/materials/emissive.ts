import type { Material } from "@rayfarm/scene/frame";
import { reflectance, surfaceColor, typicalRadiance } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

export function emissive(material: Material & { type: "emissive" }, inputs: MaterialInputs): Shader {
  const radiance = surfaceColor(material.color, inputs);
  return { albedo: reflectance(radiance), emission: { radiance, typical: typicalRadiance(material.color) } };
}
