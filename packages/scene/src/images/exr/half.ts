// IEEE 754 binary16.
import { exp2 } from "../../math/index.js";
import { LARGEST_HALF } from "../raster.js";

/** Each half's value, by its bits. */
export const HALVES = new Float32Array(65_536);
for (let exponent = 0; exponent < 32; exponent++) {
  const unit = exp2(Math.max(exponent, 1) - 25);
  for (let mantissa = 0; mantissa < 1024; mantissa++) {
    const size = exponent === 31 ? (mantissa ? NaN : Infinity) : (exponent ? 1024 + mantissa : mantissa) * unit;
    HALVES[(exponent << 10) | mantissa] = size;
    HALVES[0x8000 | (exponent << 10) | mantissa] = -size;
  }
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The bits of the nearest finite half. NaN gives 0. */
export function toHalf(value: number): number {
  const size = Math.min(Math.abs(value), LARGEST_HALF);
  const sign = value < 0 ? 0x8000 : 0;
  if (!(size >= 1 / 16_384)) return sign | Math.round(size * 16_777_216);
  float[0] = size;
  return sign | ((floatBits[0] - (112 << 23) + 0x1000) >>> 13);
}

/** A table from each half to `curve` of it, made when first asked for. What is not finite gives 0. */
export function halfTable(curve: (value: number) => number): () => Uint16Array {
  let table: Uint16Array | undefined;
  return () => (table ??= Uint16Array.from(HALVES, (value) => (Number.isFinite(value) ? toHalf(curve(value)) : 0)));
}
