const SEGMENT_BITS = 16;
const SEGMENT_LENGTH = 1 << SEGMENT_BITS;

const asFloat = new Float32Array(1);
const asBits = new Int32Array(asFloat.buffer);

function bitsOf(value: number): number {
  asFloat[0] = value;
  return asBits[0];
}

/**
 * A smooth function of positive numbers as a table with 128 straight segments to the octave, looked up by a float's
 * bits. For curves like sRGB's it is right to a tenth of a 16-bit step. Outside its range it is constant.
 */
export class Curve {
  readonly #firstSegment: number;
  readonly #knots: Float64Array;
  readonly #min: number;
  readonly #max: number;

  constructor(min: number, max: number, exact: (x: number) => number) {
    this.#min = min;
    this.#max = max;
    this.#firstSegment = bitsOf(min) >> SEGMENT_BITS;
    const length = (bitsOf(max) >> SEGMENT_BITS) - this.#firstSegment + 2;
    this.#knots = Float64Array.from({ length }, (_, knot) => {
      asBits[0] = (this.#firstSegment + knot) << SEGMENT_BITS;
      return exact(asFloat[0]);
    });
  }

  at(x: number): number {
    const bits = bitsOf(x > this.#min ? (x < this.#max ? x : this.#max) : this.#min);
    const segment = (bits >> SEGMENT_BITS) - this.#firstSegment;
    const start = this.#knots[segment];
    return start + ((this.#knots[segment + 1] - start) * (bits & (SEGMENT_LENGTH - 1))) / SEGMENT_LENGTH;
  }
}
