/** Elementary functions from additions and multiplications alone, so that every processor gives the same bits. */
import { type Float, float, type FloatLike, type Int } from "./values.js";

/** c₀ + c₁x + c₂x² + … */
export function polynomial(x: Float, coefficients: readonly FloatLike[]): Float {
  return coefficients.reduceRight<Float>((sum, coefficient) => sum.mul(x).add(coefficient), float(0));
}

/** Of an angle in whole turns; within 3e-7. */
export function sinCosTurns(turns: Float): { sin: Float; cos: Float } {
  const halfTurns = turns.add(turns).round();
  const x = turns.sub(halfTurns.mul(0.5));
  const x2 = x.square();
  const sign = halfTurns.toInt().shl(31);
  const flip = (value: Float): Float => value.bits().xor(sign).asFloat();
  return { sin: flip(polynomial(x2, SIN).mul(x)), cos: flip(polynomial(x2, COS)) };
}

/** Of an angle in radians; within 2e-7 up to 10,000, and between -1 and 1 whatever the angle. */
export function sinCos(angle: Float): { sin: Float; cos: Float } {
  // Cody and Waite's reduction: the first parts of π/2 have so few bits that their multiples are exact.
  const quarters = angle.mul(2 / Math.PI).round();
  const x = QUARTER_TURN.reduce((rest, part) => rest.sub(quarters.mul(part)), angle).clamp(-1, 1);
  const x2 = x.square();
  const sin = polynomial(x2, [-1 / 6, 1 / 120, -1 / 5040, 1 / 362880])
    .mul(x2)
    .mul(x)
    .add(x);
  const cos = polynomial(x2, [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40320]);
  const quadrant = quarters.toInt();
  const odd = quadrant.and(1).eq(1);
  const signed = (value: Float, count: Int): Float => value.bits().xor(count.and(2).shl(30)).asFloat();
  return { sin: signed(odd.select(cos, sin), quadrant), cos: signed(odd.select(sin, cos), quadrant.add(1)) };
}

export const sin = (angle: Float): Float => sinCos(angle).sin;
export const cos = (angle: Float): Float => sinCos(angle).cos;

export function tan(angle: Float): Float {
  const both = sinCos(angle);
  return both.sin.div(both.cos);
}

const otherLeg = (x: Float): Float => x.oneMinus().mul(x.add(1)).max(0).sqrt();

/** In radians, within 5e-7. Beyond -1 and 1 they keep the value that they have there. */
export const asin = (x: Float): Float => atan2(x, otherLeg(x));
export const acos = (x: Float): Float => atan2(otherLeg(x), x);

/** In radians, within 5e-7; 0 at the origin. */
export function atan2(y: Float, x: Float): Float {
  const [ax, ay] = [x.abs(), y.abs()];
  const ratio = ax.min(ay).div(ax.max(ay)).max(0);
  const octant = polynomial(ratio.square(), ATAN).mul(ratio);
  const quadrant = ay.gt(ax).select(float(Math.PI / 2).sub(octant), octant);
  const half = x.lt(0).select(float(Math.PI).sub(quadrant), quadrant);
  return y.lt(0).select(half.neg(), half);
}

/** Within a relative 3e-7 · (1 + |x|). It stays between 1e-38 and 2e38, and NaN gives the former. */
export function exp(x: Float): Float {
  const power = x.mul(Math.LOG2E).clamp(-126, 127);
  const whole = power.floor();
  return polynomial(power.sub(whole), EXP2).mul(whole.toInt().add(127).shl(23).asFloat());
}

/** Of a positive, normal number; within 2e-7 · (1 + |log x|). */
export function log(x: Float): Float {
  // x = m · 2^e with m between √½ and √2, and log m = 2 artanh((m − 1) / (m + 1)).
  const exponent = x.bits().sub(0x3f3504f3).sar(23);
  const mantissa = x.bits().sub(exponent.shl(23)).asFloat();
  const s = mantissa.sub(1).div(mantissa.add(1));
  return polynomial(s.square(), [2, 2 / 3, 2 / 5, 2 / 7])
    .mul(s)
    .add(exponent.toFloat().mul(Math.LN2));
}

/** Of a positive base; within a relative 5e-7 · (1 + |exponent| + |log of the result|). A smaller base counts as 1e-37. */
export function pow(base: Float, exponent: FloatLike): Float {
  return exp(log(base.max(1e-37)).mul(exponent));
}

/** Within a relative 5e-7 · (1 + |x|), and finite. */
export function hyperbolic(x: Float): { sinh: Float; cosh: Float; tanh: Float } {
  const [up, down] = [exp(x).mul(0.5), exp(x.neg()).mul(0.5)];
  // Near 0 the difference cancels, and the series takes over.
  const series = polynomial(x.square(), [1, 1 / 6, 1 / 120, 1 / 5040, 1 / 362880]).mul(x);
  const [sinh, cosh] = [x.abs().lt(1).select(series, up.sub(down)), up.add(down)];
  return { sinh, cosh, tanh: sinh.div(cosh) };
}

const QUARTER_TURN = [1.5703125, 4.837512969970703e-4, 7.549789954891882e-8];

// Least-squares fits at Chebyshev nodes.
const SIN = [6.28318516, -41.3416549, 81.6009982, -76.5496568, 39.5358137];
const COS = [1, -19.7391813, 64.9351561, -85.2523562, 56.3276932];
const ATAN = [
  0.999999249, -0.33329538, 0.199430812, -0.138920412, 0.096016564, -0.0553816979, 0.0215092542, -0.00396025723,
];
const EXP2 = [1, 0.693152535, 0.240152445, 0.055836598, 0.0089728993, 0.00188540379];
