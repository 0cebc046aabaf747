import { bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { BsdfValue } from "./bsdf.js";
import { type Lobe, type LobeSample, shareOf } from "./lobe.js";

/** Scatters into single directions, which no light sample can find. */
export abstract class DeltaLobe implements Lobe {
  readonly allDelta = true;
  readonly transmits = false;
  abstract readonly share: Float;

  protected abstract scatter(u: Vec3): { wi: Vec3; weight: Vec3 };

  evaluate(): BsdfValue {
    return { value: vec3(0), pdf: float(0) };
  }

  sample(u: Vec3): LobeSample {
    return { ...this.scatter(u), pdf: float(0), isDelta: bool(true), isDiffuse: bool(false), valid: bool(true) };
  }
}

export function mirrorDirection(wo: Vec3): Vec3 {
  return vec3(wo.x.neg(), wo.y.neg(), wo.z);
}

export class Mirror extends DeltaLobe {
  readonly share: Float;

  constructor(
    readonly wo: Vec3,
    readonly color: Vec3,
  ) {
    super();
    this.share = shareOf(color);
  }

  protected scatter(): { wi: Vec3; weight: Vec3 } {
    return { wi: mirrorDirection(this.wo), weight: this.color };
  }
}
