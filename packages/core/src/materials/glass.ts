import { float, vec3 } from "@rayfarm/jit";
import type { Material } from "@rayfarm/scene/frame";
import { solidSurface } from "../bsdf/solid.js";
import { largest, reflectance, roughnessOf, surfaceColor } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

export function glass(material: Material & { type: "glass" }, inputs: MaterialInputs): Shader {
  const albedo = reflectance(surfaceColor(material.color, inputs));
  const ior = inputs.number(material.ior);
  const roughness = roughnessOf(material.roughness, inputs);
  return {
    albedo,
    glass: { roughness: largest(material.roughness), interior: { ior: material.ior, absorption: [0, 0, 0] } },
    bsdf: (point) =>
      solidSurface(point.wo, {
        color: albedo(point),
        ior: ior(point).div(point.outsideIor ?? 1),
        roughness: roughness(point),
        entering: point.frontFace,
        specular: float(1),
        specularColor: vec3(1),
        weight: float(1),
      }),
  };
}
