import { type Fields, type Float, struct } from "@rayfarm/jit";
import type { Falloff, Vector } from "@rayfarm/scene/frame";
import { deriveKind, type LightEntry } from "./light.js";

/** The inverse square is multiplied by one of these · (1, distance, distance²). */
export const FALLOFFS: Record<Falloff, Vector> = {
  "inverse-square": [1, 0, 0],
  inverse: [0, 1, 0],
  none: [0, 0, 1],
};

const Fading = struct({ falloff: "vec3", smooth: "float" });

/** The light, fading with distance as by Blender's Light Falloff node. */
export function withFalloff<F extends Fields>(
  entry: LightEntry<F>,
  { falloff, smooth }: { falloff: Falloff; smooth: number },
): LightEntry<F> {
  if (falloff === "inverse-square" && smooth === 0) return entry;
  return deriveKind(entry, "fading", Fading, { falloff: FALLOFFS[falloff], smooth }, (fading) => {
    const factor = (distance: Float): Float => {
      const [{ x, y, z }, squared] = [fading.falloff, distance.square()];
      return z
        .mul(distance)
        .add(y)
        .mul(distance)
        .add(x)
        .mul(squared.div(squared.add(fading.smooth)));
    };
    return {
      sample: (sample) => ({ ...sample, weight: sample.weight.mul(factor(sample.distance)) }),
      hit: (hit) => ({ ...hit, radiance: hit.radiance.mul(factor(hit.distance)) }),
    };
  });
}
