import type { Material } from "@rayfarm/scene/frame";
import { Mirror } from "../bsdf/delta.js";
import { FuzzyMetal } from "../bsdf/fuzzy-metal.js";
import { reflectance, surfaceColor } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

export function metal(material: Material & { type: "metal" }, inputs: MaterialInputs): Shader {
  const albedo = reflectance(surfaceColor(material.color, inputs));
  const fuzzAt = inputs.number(material.fuzz);
  return {
    albedo,
    bsdf(point) {
      const [color, fuzz] = [albedo(point), fuzzAt(point)];
      return fuzz.constant === 0 ? new Mirror(point.wo, color) : new FuzzyMetal(point.wo, color, fuzz);
    },
  };
}
