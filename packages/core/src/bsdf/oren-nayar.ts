import { acos, bool, type Float, float, type Vec3 } from "@rayfarm/jit";
import { sampleCosineHemisphere } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { diffuseValue, type Lobe, type LobeSample, shareOf, TINY } from "./lobe.js";

/** The integral of the rough term over the hemisphere, for light at this cosine. */
function roughAlbedo(cos: Float): Float {
  const sin = cos.square().oneMinus().max(0).sqrt();
  // (1 − sin³) / cos, in a form that holds at cos = 0.
  const rest = cos.mul(sin.add(1).add(sin.square())).div(sin.add(1));
  return sin.mul(
    acos(cos)
      .sub(sin.mul(cos))
      .add(rest.sub(1).mul(2 / 3)),
  );
}

/**
 * A rough matte surface: Fujii's form of Oren and Nayar's model, with the light that it loses given back (Portsmouth,
 * Kutz and Hill 2024, "EON: A Practical Energy-Preserving Rough Diffuse BRDF").
 */
export class OrenNayar implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly share: Float;
  readonly #cos: Float;
  readonly #smooth: Float;
  readonly #rough: Float;
  readonly #multiple: Vec3;

  /** `albedo` tints each further bounce, and `color` the whole. */
  constructor(
    readonly wo: Vec3,
    readonly color: Vec3,
    albedo: Vec3,
    roughness: Float,
  ) {
    this.share = shareOf(color);
    this.#cos = wo.z.clamp(0, 1);
    this.#smooth = roughness
      .mul(0.5 - 2 / (3 * Math.PI))
      .add(1)
      .reciprocal();
    this.#rough = roughness.mul(this.#smooth);
    const mean = this.#smooth.add(this.#rough.mul(2 / 3 - 28 / (15 * Math.PI)));
    const lost = mean.oneMinus().max(1e-6);
    const scale = this.#loss(this.#cos).mul(mean).div(lost);
    this.#multiple = albedo.map((channel) => channel.square().div(channel.mul(lost).oneMinus()).mul(scale));
  }

  #loss(cos: Float): Float {
    return this.#smooth
      .add(this.#rough.mul(roughAlbedo(cos)).mul(1 / Math.PI))
      .oneMinus()
      .max(0);
  }

  /** π times the BRDF. */
  #weight(wi: Vec3): Vec3 {
    const cos = wi.z.clamp(0, 1);
    const facing = wi.dot(this.wo).sub(cos.mul(this.#cos));
    const term = facing.div(facing.gt(0).select(cos.max(this.#cos).max(TINY), float(1))).min(1e6);
    return this.#multiple
      .mul(this.#loss(cos))
      .add(this.#smooth.add(this.#rough.mul(term)).max(0))
      .mul(this.color);
  }

  evaluate(wi: Vec3): BsdfValue {
    const pdf = wi.z.max(0).mul(1 / Math.PI);
    return diffuseValue(this.#weight(wi).mul(pdf), pdf);
  }

  sample(u: Vec3): LobeSample {
    const wi = sampleCosineHemisphere(u.x, u.y);
    const flags = { isDelta: bool(false), isDiffuse: bool(true), valid: bool(true) };
    return { wi, weight: this.#weight(wi), pdf: wi.z.mul(1 / Math.PI), ...flags };
  }
}
