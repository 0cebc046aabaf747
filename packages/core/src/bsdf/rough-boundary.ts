import { type Bool, bool, type Float, type Vec3 } from "@rayfarm/jit";
import { type BoundaryOptions, type Split, split, transmissionOfBoundary } from "./boundary.js";
import type { BsdfValue, SpecularTransmission } from "./bsdf.js";
import type { Ggx } from "./ggx.js";
import { type Lobe, type LobeSample, TINY } from "./lobe.js";

/** Its square is still finite. */
const MAX_PDF = 1e15;

/** One reflection or refraction at GGX microfacets: Walter et al. 2007, "Microfacet Models for Refraction". */
export class RoughBoundary implements Lobe {
  readonly allDelta = false;
  readonly transmits = true;
  readonly #area: Float;
  readonly #peakPdf: Float;

  constructor(
    readonly ggx: Ggx,
    readonly options: BoundaryOptions,
    readonly share: Float,
  ) {
    this.#area = ggx.wo.z.add(ggx.woLength);
    this.#peakPdf = ggx.peak.mul(2).div(this.#area);
  }

  #through(normal: Vec3, facet: Split, reflects: Bool, wi: Vec3, valid: Bool): { weight: Vec3; pdf: Float } {
    const { cos, etaCosT, reflectionChance } = facet;
    // The cosine of the visible-normal density times the Jacobian from normals to directions (equations 14 and 17).
    const spread = cos.mul(etaCosT).mul(this.options.eta).div(cos.sub(etaCosT).square().max(TINY));
    const turned = reflects.select(reflectionChance.mul(0.25), reflectionChance.oneMinus().mul(spread));
    const pdf = this.ggx.falloff(normal, normal.lengthSquared()).mul(this.#peakPdf).mul(turned);
    const survival = valid.select(this.ggx.visibility(wi).mul(this.#area), 0);
    return { weight: facet.weight(reflects).mul(survival), pdf: valid.select(pdf.clamp(0, MAX_PDF), 0) };
  }

  evaluate(wi: Vec3): BsdfValue {
    const { wo } = this.ggx;
    const reflects = wi.z.gt(0);
    const half = wo.add(wi.mul(reflects.select(1, this.options.eta)));
    const normal = half.mul(half.z.lt(0).select(-1, 1).div(half.length().max(TINY)));
    const facet = split(this.options, wo, normal);
    const valid = facet.cos.gt(0).and(reflects.or(wi.dot(normal).lt(0)));
    const { weight, pdf } = this.#through(normal, facet, reflects, wi, valid);
    return { value: weight.mul(pdf), pdf };
  }

  specularTransmission(): SpecularTransmission {
    return transmissionOfBoundary(this.options, this.ggx.wo);
  }

  sample(u: Vec3): LobeSample {
    const { wo } = this.ggx;
    const normal = this.ggx.sampleNormal(u, wo.z).normalize();
    const facet = split(this.options, wo, normal);
    const reflects = facet.reflects(u.z);
    const wi = facet.direction(reflects);
    const valid = reflects.select(wi.z, wi.z.neg()).gt(0);
    return {
      wi,
      ...this.#through(normal, facet, reflects, wi, valid),
      isDelta: bool(false),
      isDiffuse: bool(false),
      valid,
    };
  }
}
