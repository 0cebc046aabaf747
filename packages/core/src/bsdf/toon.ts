import { acos, bool, type Float, sin, type Vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { conePdf, sampleCone } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { type Lobe, type LobeSample, shareOf, TINY } from "./lobe.js";

/** Even light within `size` of an axis, which fades to nothing over `smooth` more. Both are in right angles. */
export class Toon implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly share: Float;
  readonly #fade: Float;
  readonly #edge: Float;
  readonly #height: Float;

  constructor(
    readonly axis: Vec3,
    readonly color: Vec3,
    size: Float,
    smooth: Float,
    readonly isDiffuse: boolean,
  ) {
    this.share = shareOf(color);
    this.#fade = smooth.clamp(0, 1).mul(Math.PI / 2);
    this.#edge = size
      .clamp(1e-3, 1)
      .mul(Math.PI / 2)
      .add(this.#fade);
    this.#height = sin(this.#edge.min(Math.PI / 2).mul(0.5))
      .square()
      .mul(2);
  }

  #weight(cos: Float): Vec3 {
    if (this.#fade.constant === 0) return this.color;
    return this.color.mul(
      this.#edge
        .sub(acos(cos.min(1)))
        .div(this.#fade.max(TINY))
        .clamp(0, 1),
    );
  }

  evaluate(wi: Vec3): BsdfValue {
    const drop = wi.sub(this.axis).lengthSquared().mul(0.5);
    const pdf = wi.z.gt(0).and(drop.le(this.#height)).select(conePdf(this.#height), 0);
    const value = this.#weight(drop.oneMinus()).mul(pdf);
    return { value, diffuse: this.isDiffuse ? value : undefined, pdf };
  }

  sample(u: Vec3): LobeSample {
    const local = sampleCone(u.x, u.y, this.#height);
    const wi = Basis.around(this.axis).toWorld(local);
    const valid = wi.z.gt(0);
    const [weight, pdf] = [this.#weight(local.z).where(valid, 0), valid.select(conePdf(this.#height), 0)];
    return { wi, weight, pdf, isDelta: bool(false), isDiffuse: bool(this.isDiffuse), valid };
  }
}
