import type { Material } from "@rayfarm/scene/frame";
import { isBlack, reflectance } from "./common.js";
import type { MaterialInputs, Shader } from "./material.js";

/** A homogeneous medium. */
export function volume(material: Material & { type: "volume" }, inputs: MaterialInputs): Shader {
  const density = inputs.number(material.density);
  const albedo = reflectance(inputs.color(material.color));
  const anisotropy = inputs.number(material.anisotropy);
  const emission = inputs.color(material.emission);
  return {
    albedo,
    volumeTraits: { varies: false, scatters: material.density > 0 && !isBlack(material.color) },
    volume: (point) => ({
      absorption: albedo(point).oneMinus().mul(density(point)),
      emission: emission(point),
      scatterers: [{ scattering: albedo(point).mul(density(point)), anisotropy: anisotropy(point) }],
    }),
  };
}
