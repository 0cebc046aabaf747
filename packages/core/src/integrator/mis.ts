/** Multiple importance sampling: light that both a light sample and a BSDF sample can find is split between them. */
import { type Float, float } from "@rayfarm/jit";
import type { StagedScene } from "./scene.js";

/** Veach and Guibas 1995, "Optimally Combining Sampling Techniques", with an exponent of 2. */
function powerHeuristic(own: Float, other: Float): Float {
  return other.div(own).square().add(1).reciprocal().max(0);
}

export function lightMisWeight({ features }: StagedScene, lightPdf: Float, bsdfPdf: Float): Float {
  return features.strategy === "lights" ? float(1) : powerHeuristic(lightPdf, bsdfPdf);
}

/** `bsdfPdf` is 0 where lights were not sampled: at the camera, and for a delta lobe. */
export function bsdfMisWeight({ features }: StagedScene, bsdfPdf: Float, lightPdf: Float): Float {
  if (features.strategy === "scattering" || lightPdf.constant === 0) return float(1);
  const weight = features.strategy === "lights" ? lightPdf.gt(0).select(0, 1) : powerHeuristic(bsdfPdf, lightPdf);
  return bsdfPdf.gt(0).select(weight, 1);
}
