// Math.sin and its kin differ in the last bit between Node versions. These use only operations that IEEE 754 defines
// exactly, so they give the same bits everywhere, within a few units in the last place of the true value.

const bits = new DataView(new ArrayBuffer(8));

/** π/2 and ln 2 as a short head, whose whole multiples are exact, and the remainder (Cody and Waite). */
const HALF_PI_HEAD = 1.5707963267341256;
const HALF_PI_TAIL = 6.077100506506192e-11;
const LN2_HEAD = 0.6931471803691238;
const LN2_TAIL = 1.9082149292705877e-10;

/** The sine of `quarters` right angles plus `rest` radians, by Taylor's series; `rest` is within ±π/4. */
function sinAfterQuarters(quarters: number, rest: number): number {
  const isCosine = (quarters & 1) === 1;
  let sum = 1;
  for (let n = isCosine ? 18 : 19; n > 1; n -= 2) sum = 1 - (sum * rest * rest) / (n * (n - 1));
  if (!isCosine) sum *= rest;
  return (quarters & 2) === 0 ? sum : 0 - sum;
}

function shiftedSin(radians: number, shift: number): number {
  const quarters = Math.round(radians / (Math.PI / 2));
  return sinAfterQuarters(quarters + shift, radians - quarters * HALF_PI_HEAD - quarters * HALF_PI_TAIL);
}

function shiftedSinDegrees(degrees: number, shift: number): number {
  const withinTurn = degrees % 360;
  const quarters = Math.round(withinTurn / 90);
  return sinAfterQuarters(quarters + shift, (withinTurn - quarters * 90) * (Math.PI / 180));
}

/** Accurate for angles up to about a million radians, as are `cos` and `tan`. */
export const sin = (radians: number): number => shiftedSin(radians, 0);
export const cos = (radians: number): number => shiftedSin(radians, 1);
export const tan = (radians: number): number => sin(radians) / cos(radians);

/** Exact at right angles, as is `cosDegrees`. */
export const sinDegrees = (degrees: number): number => shiftedSinDegrees(degrees, 0);
export const cosDegrees = (degrees: number): number => shiftedSinDegrees(degrees, 1);

/** x + s x/3 + s² x/5 + ...: atanh(x) for s = x², and atan(x) for s = -x². Needs |x| < 0.2. */
function oddSeries(x: number, s: number): number {
  let sum = 0;
  for (let n = 23; n > 0; n -= 2) sum = 1 / n + s * sum;
  return x * sum;
}

/** For t in [0, 1]. Halving the angle twice brings it within the series' reach. */
function atanOfFraction(t: number): number {
  const half = t / (1 + Math.sqrt(1 + t * t));
  const quarter = half / (1 + Math.sqrt(1 + half * half));
  return 4 * oddSeries(quarter, -quarter * quarter);
}

/** Treats -0 as 0. */
export function atan2(y: number, x: number): number {
  const [across, up] = [Math.abs(x), Math.abs(y)];
  if (across === 0 && up === 0) return 0;
  const acute = up > across ? Math.PI / 2 - atanOfFraction(across / up) : atanOfFraction(up / across);
  const angle = x < 0 ? Math.PI - acute : acute;
  return y < 0 ? -angle : angle;
}

export const acos = (x: number): number => atan2(Math.sqrt((1 - x) * (1 + x)), x);

/** For whole exponents from -1022 to 1023. */
function powerOfTwo(exponent: number): number {
  bits.setUint32(0, (exponent + 1023) << 20);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}

/** e^rest × 2^whole, for `rest` within ±0.35. */
function scaledExp(rest: number, whole: number): number {
  if (whole > 1024) return Infinity;
  if (whole < -1076) return 0;
  let sum = 1;
  for (let n = 14; n > 0; n--) sum = 1 + (sum * rest) / n;
  return sum * powerOfTwo(whole >> 1) * powerOfTwo(whole - (whole >> 1));
}

export function exp(x: number): number {
  const whole = Math.round(x * Math.LOG2E);
  return scaledExp(x - whole * LN2_HEAD - whole * LN2_TAIL, whole);
}

/** Exact for whole numbers. */
export function exp2(x: number): number {
  const whole = Math.round(x);
  return scaledExp((x - whole) * Math.LN2, whole);
}

/** Exact for powers of two. */
export function log2(x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : x < 0 ? NaN : x;
  if (x < 1e-300) return log2(x * powerOfTwo(128)) - 128;
  bits.setFloat64(0, x);
  let exponent = (bits.getUint32(0) >>> 20) - 1023;
  let mantissa = x / powerOfTwo(exponent);
  if (mantissa > Math.SQRT2) {
    mantissa /= 2;
    exponent++;
  }
  const ratio = (mantissa - 1) / (mantissa + 1);
  return exponent + 2 * Math.LOG2E * oddSeries(ratio, ratio * ratio);
}

export const log = (x: number): number => log2(x) * Math.LN2;

/** For a base that is not negative. */
export const pow = (base: number, exponent: number): number => (exponent === 0 ? 1 : exp2(exponent * log2(base)));

export const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);

/** IEC 61966-2-1, on values from 0 to 1. */
export function srgbToLinear(value: number): number {
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

export function linearToSrgb(value: number): number {
  return value <= 0.0031308 ? value * 12.92 : 1 + 1.055 * (pow(value, 1 / 2.4) - 1);
}
