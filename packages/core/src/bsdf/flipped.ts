import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { BsdfValue, SpecularTransmission } from "./bsdf.js";
import type { Lobe, LobeSample } from "./lobe.js";

const flip = ({ x, y, z }: Vec3): Vec3 => vec3(x, y, z.neg());

/** A reflection that leaves on the far side instead: what a thin wall lets through, unbent. */
export class Flipped implements Lobe {
  readonly allDelta: boolean;
  readonly transmits: boolean;
  readonly share: Float;

  constructor(readonly reflection: Lobe) {
    this.allDelta = reflection.allDelta;
    this.transmits = !reflection.allDelta;
    this.share = reflection.share;
  }

  evaluate(wi: Vec3): BsdfValue {
    return this.reflection.evaluate(flip(wi));
  }

  /** The weight of a nearly smooth lobe hardly differs from one sample to the next. A diffuse one lets nothing straight through. */
  specularTransmission(): SpecularTransmission {
    const { weight, isDiffuse } = this.reflection.sample(vec3(0.5, 0.5, 0.5));
    return { color: weight.where(isDiffuse.not(), 0), reflectance: float(0) };
  }

  sample(u: Vec3): LobeSample {
    const sample = this.reflection.sample(u);
    return { ...sample, wi: flip(sample.wi) };
  }
}
