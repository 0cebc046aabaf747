import { atan2, type Float, tan, type Vec3 } from "@rayfarm/jit";

/**
 * Draws distances along a ray in proportion to the inverse square of their distance from a point, such as a lamp:
 * Kulla and Fajardo 2012, "Importance Sampling Techniques for Path Tracing in Participating Media".
 */
export class Equiangular {
  /** Along the ray to where it passes the point, and from there to the point. */
  readonly #along: Float;
  readonly #across: Float;
  readonly #angles: [Float, Float];

  /** `offset` leads from the ray's origin to the point. */
  constructor(
    offset: Vec3,
    direction: Vec3,
    readonly range: readonly [start: Float, end: Float],
    /** Where the range spans no more than this, as seen from the point, nothing is drawn. Rounding needs 1e-4. */
    readonly leastAngle: number,
  ) {
    this.#along = offset.dot(direction).clamp(-1e15, 1e15);
    this.#across = offset.sub(direction.mul(this.#along)).length().clamp(this.#along.abs().mul(1e-4).add(1e-12), 1e15);
    const [first, last] = range.map((distance) => atan2(distance.min(1e15).sub(this.#along), this.#across));
    this.#angles = [first, last];
  }

  sample(u: Float): Float {
    const [first, last] = this.#angles;
    return this.#along.add(this.#across.mul(tan(first.mix(last, u)))).clamp(...this.range);
  }

  pdf(distance: Float): Float {
    const [first, last] = this.#angles;
    const squared = distance.sub(this.#along).square().add(this.#across.square());
    return last
      .sub(first)
      .gt(this.leastAngle)
      .select(this.#across.div(last.sub(first).mul(squared)), 0);
  }
}
