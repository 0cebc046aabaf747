import { type Bool, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { BsdfValue } from "./bsdf.js";
import { type Lobe, type LobeSample, mapValue, TINY } from "./lobe.js";

/** A frame around a normal of any length, bent as little as keeps the mirror image of `wo` above the surface. */
export function tiltedBasis(wo: Vec3, normal: Vec3): Basis {
  const { x, y, z } = normal.mul(wo.dot(normal).mul(2).div(normal.lengthSquared().max(TINY))).sub(wo);
  return Basis.around(vec3(x, y, z.max(0.01)).normalize().add(wo).normalize());
}

const sameSide = (wi: Vec3, local: Vec3): Bool => wi.z.gt(0).xor(local.z.lt(0));

/** A lobe that was made in a frame of its own. What it would send to the wrong side of the shading plane is lost. */
export class Tilted implements Lobe {
  readonly allDelta: boolean;
  readonly transmits: boolean;
  readonly share: Float;

  constructor(
    readonly lobe: Lobe,
    readonly basis: Basis,
  ) {
    this.allDelta = lobe.allDelta;
    this.transmits = lobe.transmits;
    this.share = lobe.share;
  }

  evaluate(wi: Vec3): BsdfValue {
    const local = this.basis.toLocal(wi);
    const [evaluated, valid] = [this.lobe.evaluate(local), sameSide(wi, local)];
    return { ...mapValue(evaluated, (part) => part.where(valid, 0)), pdf: valid.select(evaluated.pdf, 0) };
  }

  sample(u: Vec3): LobeSample {
    const sample = this.lobe.sample(u);
    const wi = this.basis.toWorld(sample.wi);
    const valid = sample.valid.and(sameSide(wi, sample.wi));
    return { ...sample, wi, valid, weight: sample.weight.where(valid, 0), pdf: valid.select(sample.pdf, 0) };
  }
}
