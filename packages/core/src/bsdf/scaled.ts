import { type Bool, type Float, float, type Vec3, variable, vec3, when } from "@rayfarm/jit";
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

/** A delta lobe that gives way to a rough one in some lanes. The rough one costs nothing while no lane takes it. */
export class BlurredWhere implements Lobe {
  readonly allDelta = false;
  readonly transmits: boolean;
  readonly share: Float;

  /** `makeRough` is called anew inside each branch. */
  constructor(
    readonly smooth: Lobe,
    readonly makeRough: () => Lobe,
    readonly isRough: Bool,
  ) {
    ({ transmits: this.transmits, share: this.share } = makeRough());
  }

  evaluate(wi: Vec3): BsdfValue {
    const [value, pdf] = [variable(vec3(0)), variable(float(0))];
    when(this.isRough, () => {
      const rough = this.makeRough().evaluate(wi);
      value.set(rough.value);
      pdf.set(rough.pdf);
    });
    return { value: value.get(), pdf: pdf.get() };
  }

  sample(u: Vec3): LobeSample {
    const smooth = this.smooth.sample(u);
    const [wi, weight, pdf, valid] = [
      variable(smooth.wi),
      variable(smooth.weight),
      variable(smooth.pdf),
      variable(smooth.valid),
    ];
    when(this.isRough, () => {
      const rough = this.makeRough().sample(u);
      wi.set(rough.wi);
      weight.set(rough.weight);
      pdf.set(rough.pdf);
      valid.set(rough.valid);
    });
    return {
      ...smooth,
      wi: wi.get(),
      weight: weight.get(),
      pdf: pdf.get(),
      valid: valid.get(),
      isDelta: this.isRough.not(),
    };
  }
}
