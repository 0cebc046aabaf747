import { bool, type Vec3 } from "@rayfarm/jit";
import { sampleCosineHemisphere } from "../sampling.js";
import type { Bsdf, BsdfSample, BsdfValue } from "./bsdf.js";

export class Lambertian implements Bsdf {
  readonly allDelta = false;
  readonly transmits = false;

  constructor(readonly color: Vec3) {}

  evaluate(wi: Vec3): BsdfValue {
    const pdf = wi.z.max(0).mul(1 / Math.PI);
    return { value: this.color.mul(pdf), pdf };
  }

  sample(u: Vec3): BsdfSample {
    const wi = sampleCosineHemisphere(u.x, u.y);
    return { wi, weight: this.color, pdf: wi.z.mul(1 / Math.PI), isDelta: bool(false) };
  }
}
