import { bool, type Float, type Vec3 } from "@rayfarm/jit";
import { sampleCosineHemisphere } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { diffuseValue, type Lobe, type LobeSample, shareOf } from "./lobe.js";

export class Lambertian implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly share: Float;

  constructor(readonly color: Vec3) {
    this.share = shareOf(color);
  }

  evaluate(wi: Vec3): BsdfValue {
    const pdf = wi.z.max(0).mul(1 / Math.PI);
    return diffuseValue(this.color.mul(pdf), pdf);
  }

  sample(u: Vec3): LobeSample {
    const wi = sampleCosineHemisphere(u.x, u.y);
    return {
      wi,
      weight: this.color,
      pdf: wi.z.mul(1 / Math.PI),
      isDelta: bool(false),
      isDiffuse: bool(true),
      valid: bool(true),
    };
  }
}
