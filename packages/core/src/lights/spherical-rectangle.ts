import { atan2, type Float, sinCosTurns } from "@rayfarm/jit";

/** A rectangle in the plane at height `z` above the origin, with its edges along x and y. */
export type Rectangle = Record<"x0" | "x1" | "y0" | "y1" | "z", Float>;

/**
 * Uniform sampling of the solid angle that a rectangle fills: Ureña, Fajardo and King 2013, "An Area-Preserving
 * Parametrization for Spherical Rectangles". Angles are measured from x = 0, where the paper takes 2π from a sum of
 * four, so that small rectangles keep their precision.
 */
export class SphericalRectangle {
  readonly solidAngle: Float;
  readonly #start: Float;

  constructor(readonly rectangle: Rectangle) {
    this.#start = this.#solidAngleUpTo(rectangle.x0);
    this.solidAngle = this.#solidAngleUpTo(rectangle.x1).sub(this.#start);
  }

  /** The sines of the angles at which the lower and upper edges stand, in a plane at this squared distance. */
  #edgeSines(squared: Float): Float[] {
    return [this.rectangle.y0, this.rectangle.y1].map((y) => y.div(y.square().add(squared).sqrt()));
  }

  /** Of the strip from 0 to x. A corner (x, y) at distance r closes off atan(x y / z r). */
  #solidAngleUpTo(x: Float): Float {
    const { z } = this.rectangle;
    const [low, high] = this.#edgeSines(x.square().add(z.square()));
    return atan2(x.mul(z).mul(high.sub(low)), z.square().add(x.square().mul(low).mul(high)));
  }

  sample(u: Float, v: Float): { x: Float; y: Float } {
    const { x0, x1, y0, y1, z } = this.rectangle;
    // The strip up to x fills asin(s · b1) − asin(s · b0), where s is the sine of x's angle from the z axis.
    const [b0, b1] = this.#edgeSines(z.square());
    const half = sinCosTurns(
      this.solidAngle
        .mul(u)
        .add(this.#start)
        .mul(1 / (4 * Math.PI)),
    );
    const sine = half.sin.mul(half.cos).mul(2);
    const chordSquared = b1.sub(b0).square().add(b0.mul(b1).mul(half.sin.square()).mul(4));
    const x = z.mul(sine).div(chordSquared.sub(sine.square()).max(1e-20).sqrt()).clamp(x0, x1);

    const squared = x.square().add(z.square());
    const [low, high] = this.#edgeSines(squared);
    const height = low.mix(high, v);
    return { x, y: height.mul(squared.div(height.square().oneMinus().max(1e-20)).sqrt()).clamp(y0, y1) };
  }
}
