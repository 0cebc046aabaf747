import type { Material } from "@rayfarm/scene/frame";
import { Lambertian } from "../bsdf/lambertian.js";
import type { MaterialInputs, Shader, SurfacePoint } from "./material.js";

export function lambertian(material: Material & { type: "lambertian" }, inputs: MaterialInputs): Shader {
  const color = inputs.color(material.color);
  const albedo: Shader["albedo"] = (point: SurfacePoint) => color(point).mul(point.vertexColor);
  return { albedo, bsdf: (point) => new Lambertian(albedo(point)) };
}
