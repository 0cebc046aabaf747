import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { BsdfValue } from "./bsdf.js";
import { type Lobe, type LobeSample, mapValue } from "./lobe.js";

/** A lobe times a factor that may depend on where the light comes from. `typical` is about its mean. */
export class Scaled implements Lobe {
  readonly allDelta: boolean;
  readonly transmits: boolean;
  readonly share: Float;

  constructor(
    readonly lobe: Lobe,
    readonly factor: (wi: Vec3) => Vec3 | Float,
    typical: Float | number,
  ) {
    this.allDelta = lobe.allDelta;
    this.transmits = lobe.transmits;
    this.share = lobe.share.mul(typical);
  }

  evaluate(wi: Vec3): BsdfValue {
    const factor = this.factor(wi);
    return mapValue(this.lobe.evaluate(wi), (part) => part.mul(factor));
  }

  sample(u: Vec3): LobeSample {
    const sample = this.lobe.sample(u);
    return { ...sample, weight: sample.weight.mul(this.factor(sample.wi)) };
  }
}

/** A rough lobe that counts as a delta in the lanes where it is too narrow for a light sample to find. */
export class DeltaWhere implements Lobe {
  readonly allDelta = false;
  readonly transmits: boolean;
  readonly share: Float;

  constructor(
    readonly lobe: Lobe,
    readonly isDelta: Bool,
  ) {
    this.transmits = lobe.transmits;
    this.share = lobe.share;
  }

  evaluate(wi: Vec3): BsdfValue {
    const [{ value, pdf }, isRough] = [this.lobe.evaluate(wi), this.isDelta.not()];
    return { value: value.where(isRough, 0), pdf: isRough.select(pdf, 0) };
  }

  sample(u: Vec3): LobeSample {
    return { ...this.lobe.sample(u), isDelta: this.isDelta };
  }
}
