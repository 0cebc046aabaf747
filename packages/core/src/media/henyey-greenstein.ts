import type { Float, Vec3 } from "@rayfarm/jit";
import { directionAround } from "../sampling.js";

/** Beyond this the lobe is too narrow for 32-bit floats. */
const MAX_ANISOTROPY = 0.999;

/** The phase function of Henyey and Greenstein 1941. It is its own density, so a sample's weight is 1. */
export class HenyeyGreenstein {
  readonly #g: Float;

  /** `forward` is the unit direction in which the path was going, and `anisotropy` the mean cosine with it. */
  constructor(
    readonly forward: Vec3,
    anisotropy: Float,
  ) {
    this.#g = anisotropy.clamp(-MAX_ANISOTROPY, MAX_ANISOTROPY);
  }

  #at(cos: Float): Float {
    const g = this.#g;
    const base = g
      .square()
      .add(1)
      .sub(g.mul(cos.clamp(-1, 1)).mul(2))
      .max(1e-7);
    return g
      .square()
      .oneMinus()
      .div(base.mul(base.sqrt()).mul(4 * Math.PI));
  }

  evaluate(direction: Vec3): Float {
    return this.#at(this.forward.dot(direction));
  }

  /** With `forward`. */
  sampleCosine(u: Float): Float {
    // The usual inversion with its division by g cancelled, so that it holds at g = 0 too.
    const [g, even] = [this.#g, u.mul(2).sub(1)];
    const scale = g.mul(even).add(1);
    const shift = g.mul(g.square().oneMinus()).mul(even.square().oneMinus()).div(scale.square().mul(2));
    return even.add(g).div(scale).add(shift).clamp(-1, 1);
  }

  sample(u: Float, v: Float): { direction: Vec3; pdf: Float } {
    const cos = this.sampleCosine(u);
    return { direction: directionAround(this.forward, cos, v), pdf: this.#at(cos) };
  }
}
