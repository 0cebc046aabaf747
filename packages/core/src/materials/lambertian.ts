import type { Material } from "@rayfarm/scene/frame";
import { Lambertian } from "../bsdf/lambertian.js";
import { reflectance, surfaceColor } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

export function lambertian(material: Material & { type: "lambertian" }, inputs: MaterialInputs): Shader {
  const albedo = reflectance(surfaceColor(material.color, inputs));
  return { albedo, bsdf: (point) => new Lambertian(albedo(point)) };
}
