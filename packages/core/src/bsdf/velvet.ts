import { bool, exp, type Float, float, type Vec3 } from "@rayfarm/jit";
import { sampleCone } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { diffuseValue, type Lobe, type LobeSample, MIN_COS, shareOf } from "./lobe.js";

const PDF = 1 / (2 * Math.PI);

/** Ashikhmin and Premože 2007, "Distribution-based BRDFs": facets with an inverted Gaussian, in V-shaped grooves. */
export class Velvet implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly share: Float;
  readonly #sharpness: Float;

  constructor(
    readonly wo: Vec3,
    readonly color: Vec3,
    sigma: Float,
  ) {
    this.share = shareOf(color).mul(0.25);
    this.#sharpness = sigma.clamp(0.01, 1).square().reciprocal();
  }

  evaluate(wi: Vec3): BsdfValue {
    const [cos, half] = [this.wo.z.max(MIN_COS), wi.add(this.wo).normalize()];
    const sinSquared = half.z.square().oneMinus().max(1e-5);
    const exponent = half.z.square().div(sinSquared).mul(this.#sharpness).min(60);
    const facets = exp(exponent.neg()).mul(this.#sharpness).div(sinSquared.square().mul(Math.PI));
    const visible = half.z.div(half.dot(wi).max(MIN_COS)).mul(cos.min(wi.z)).mul(2).clamp(0, 1);
    const above = wi.z.gt(0);
    return diffuseValue(this.color.mul(above.select(facets.mul(visible).div(cos.mul(4)), 0)), above.select(PDF, 0));
  }

  sample(u: Vec3): LobeSample {
    const wi = sampleCone(u.x, u.y, float(1));
    const flags = { isDelta: bool(false), isDiffuse: bool(true), valid: bool(true) };
    return { wi, weight: this.evaluate(wi).value.mul(1 / PDF), pdf: float(PDF), ...flags };
  }
}
