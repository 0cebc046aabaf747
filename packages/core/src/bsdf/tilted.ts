import { type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { BsdfValue } from "./bsdf.js";
import { type Lobe, type LobeSample, TINY } from "./lobe.js";

/** A frame around a normal of any length, bent as little as keeps the mirror image of `wo` above the surface. */
export function tiltedBasis(wo: Vec3, normal: Vec3): Basis {
  const { x, y, z } = normal.mul(wo.dot(normal).mul(2).div(normal.lengthSquared().max(TINY))).sub(wo);
  return Basis.around(vec3(x, y, z.max(0.01)).normalize().add(wo).normalize());
}

/** A reflection that was made in a frame of its own. What it would send under the shading plane is lost. */
export class Tilted implements Lobe {
  readonly allDelta: boolean;
  readonly transmits = false;
  readonly share: Float;

  constructor(
    readonly reflection: Lobe,
    readonly basis: Basis,
  ) {
    this.allDelta = reflection.allDelta;
    this.share = reflection.share;
  }

  evaluate(wi: Vec3): BsdfValue {
    const { value, pdf } = this.reflection.evaluate(this.basis.toLocal(wi));
    const above = wi.z.gt(0);
    return { value: value.where(above, 0), pdf: above.select(pdf, 0) };
  }

  sample(u: Vec3): LobeSample {
    const sample = this.reflection.sample(u);
    const wi = this.basis.toWorld(sample.wi);
    const valid = sample.valid.and(wi.z.gt(0));
    return { ...sample, wi, valid, weight: sample.weight.where(valid, 0), pdf: valid.select(sample.pdf, 0) };
  }
}
