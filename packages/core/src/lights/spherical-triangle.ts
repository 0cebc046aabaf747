import { atan2, type Bool, type Float, sinCosTurns, type Vec3 } from "@rayfarm/jit";

/**
 * Uniform sampling of the solid angle that a triangle fills: Arvo 1995, in the form of Peters 2021, "BRDF Importance
 * Sampling for Polygonal Lights", which needs no angles but the area.
 */
export class SphericalTriangle {
  readonly solidAngle: Float;
  /** False if two corners are nearly opposite, as seen from just beside an edge: the arc between them is then uncertain. */
  readonly isWellConditioned: Bool;
  readonly #corners: Vec3[];
  readonly #volume: Float;
  readonly #towardThird: Float;
  readonly #alongFirstEdge: Float;

  /** The corners are seen from the origin. */
  constructor(corners: readonly Vec3[]) {
    const [a, b, c] = (this.#corners = corners.map((corner) => corner.normalize()));
    this.#volume = b.sub(a).cross(c.sub(a)).dot(a).abs();
    this.#towardThird = a.add(b).dot(c);
    this.#alongFirstEdge = a.dot(b).add(1);
    this.isWellConditioned = a.dot(b).min(b.dot(c)).min(c.dot(a)).gt(-0.999);
    // Van Oosterom and Strackee 1983.
    this.solidAngle = atan2(this.#volume, this.#towardThird.add(this.#alongFirstEdge)).mul(2);
  }

  /** `u` cuts off a part of the area, by a point on the edge from a to c, and `v` goes from b toward that point. */
  sample(u: Float, v: Float): Vec3 {
    const [a, b, c] = this.#corners;
    const { sin, cos } = sinCosTurns(this.solidAngle.mul(u).mul(1 / (4 * Math.PI)));
    const bisector = a
      .mul(this.#volume.mul(cos).sub(this.#towardThird.mul(sin)))
      .add(c.mul(this.#alongFirstEdge.mul(sin)));
    const cut = bisector.mul(a.dot(bisector).mul(2).div(bisector.lengthSquared())).sub(a);
    // Both are 1 − cos of an angle from b.
    const whole = cut.sub(b).lengthSquared().mul(0.5);
    const part = whole.mul(v);
    const sines = v.mul(part.sub(2)).div(whole.sub(2)).max(0).sqrt();
    return b.mul(part.oneMinus().sub(sines.mul(whole.oneMinus()))).add(cut.mul(sines));
  }
}
