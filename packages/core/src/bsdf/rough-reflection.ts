import { bool, type Float, type Vec3 } from "@rayfarm/jit";
import type { BsdfValue } from "./bsdf.js";
import type { Ggx } from "./ggx.js";
import type { Lobe, LobeSample } from "./lobe.js";

/** One reflection off GGX microfacets. */
export class RoughReflection implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly #reach: Float;
  readonly #area: Float;
  readonly #peakPdf: Float;

  constructor(
    readonly ggx: Ggx,
    /** By the cosine between `wo` and a facet's normal. */
    readonly reflectance: (cos: Float) => Vec3,
    readonly share: Float,
  ) {
    this.#reach = ggx.reflectionReach;
    this.#area = this.#reach.add(ggx.woLength);
    this.#peakPdf = ggx.peak.mul(0.5).div(this.#area);
  }

  #toward(wi: Vec3): { color: Vec3; survival: Float; pdf: Float } {
    const above = wi.z.gt(0);
    const half = wi.add(this.ggx.wo);
    const lengthSquared = half.lengthSquared();
    return {
      color: this.reflectance(lengthSquared.sqrt().mul(0.5)),
      survival: above.select(this.ggx.visibility(wi).mul(this.#area), 0),
      pdf: above.select(this.ggx.falloff(half, lengthSquared).mul(this.#peakPdf), 0),
    };
  }

  evaluate(wi: Vec3): BsdfValue {
    const { color, survival, pdf } = this.#toward(wi);
    return { value: color.mul(survival.mul(pdf)), pdf };
  }

  sample(u: Vec3): LobeSample {
    const { wo } = this.ggx;
    const normal = this.ggx.sampleNormal(u, this.#reach);
    const wi = normal.mul(wo.dot(normal).mul(2).div(normal.lengthSquared())).sub(wo);
    const { color, survival, pdf } = this.#toward(wi);
    return { wi, weight: color.mul(survival), pdf, isDelta: bool(false), isDiffuse: bool(false), valid: wi.z.gt(0) };
  }
}
