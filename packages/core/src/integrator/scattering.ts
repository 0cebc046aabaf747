/** A vertex's BSDF as the estimator uses it: in the world's space, and within all that the path knows of its surroundings. */
import { type Bool, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import type { Bsdf, BsdfValue } from "../bsdf/bsdf.js";
import { rayKindOfSample } from "../bvh/ray.js";
import type { LightSample } from "../lights/light.js";
import { visiblePart } from "../lights/visibility.js";
import type { ShaderVariant } from "../shading/variants.js";
import { outsideIorAt } from "./glass.js";
import { isGuided, weighFieldSample } from "./guiding/guided-sample.js";
import { causticsAt } from "./history.js";
import { recordLobes } from "./lobes.js";
import { spectrumAt } from "./spectrum.js";
import type { NewValues, Path } from "./state.js";
import { recordEntry } from "./subsurface.js";
import type { Scattered } from "./transport.js";
import { bsdfAt } from "./vertex.js";

export interface Scattering extends Pick<Bsdf, "allDelta" | "transmits"> {
  /** `value` is f |cos θ| of the lobes that this light shines on, and `scattered` the same before any dispersion. */
  evaluate(light: LightSample): { value: Vec3; pdf: Float; transmitted: Bool; scattered: BsdfValue };
  /** Call it once: it also notes what guiding, the passes and a walk beneath the surface need of the sample. */
  sample(u: Record<"x" | "y" | "z", Float>): NewValues<typeof Scattered.fields>;
}

export function scatteringAt(path: Path, variant: ShaderVariant): Scattering {
  const { shape, code } = variant;
  const spectrum = code.shader.disperses === true ? spectrumAt(path) : undefined;
  const local = bsdfAt(path, variant, {
    ...causticsAt(path),
    isThin: shape.type === "curves" && shape.form !== "spheres",
    outsideIor: outsideIorAt(path, variant.flags),
    wavelength: spectrum?.wavelength,
  });
  const { bsdf, toLocal, toWorld } = local;
  const { allDelta, transmits } = bsdf;
  return {
    allDelta,
    transmits,
    evaluate(light) {
      const wi = toLocal(light.direction);
      const [scattered, transmitted] = [visiblePart(bsdf.evaluate(wi), wi, light), wi.z.lt(0)];
      const value = scattered.value.mul(spectrum?.filter(transmitted) ?? 1);
      return { value, pdf: scattered.pdf, transmitted, scattered };
    },
    sample({ x, y, z }) {
      const sample = bsdf.sample(vec3(x, y, z));
      const transmitted = sample.wi.z.lt(0);
      spectrum?.follow(transmitted);
      if (code.shader.emergence !== undefined) recordEntry(path, sample.subsurface);
      if (!allDelta && isGuided(path.scene, variant)) weighFieldSample(path, local, sample.wi);
      recordLobes(path, bsdf, sample, vec3(x, y, z));
      return {
        direction: toWorld(sample.wi),
        weight: sample.weight.mul(spectrum?.filter(transmitted) ?? 1),
        pdf: sample.isDelta.select(0, sample.pdf),
        transmitted,
        kind: rayKindOfSample(sample, sample.isTransmission ?? transmitted),
        transmits,
      };
    },
  };
}
