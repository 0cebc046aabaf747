const LARGEST_HALF = 0x7bff;

/**
 * The bits of the IEEE half nearest to the float with these bits, ties to even. Values past 65,504 stop there,
 * since an infinite pixel spoils every filter that a compositor runs over it.
 */
export function halfBits(floatBits: number): number {
  const sign = (floatBits >>> 16) & 0x8000;
  const magnitude = floatBits & 0x7fffffff;
  const exponent = (magnitude >>> 23) - 127 + 15;
  if (exponent > 0) return sign | Math.min(shiftRounding(magnitude - ((127 - 15) << 23), 13), LARGEST_HALF);
  if (exponent < -10) return sign;
  return sign | shiftRounding((magnitude & 0x7fffff) | 0x800000, 14 - exponent);
}

function shiftRounding(value: number, bits: number): number {
  return (value + (1 << (bits - 1)) - 1 + ((value >>> bits) & 1)) >>> bits;
}

/** Of a finite half. */
export function halfValue(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const steps = exponent === 0 ? fraction : (0x400 + fraction) * (1 << (exponent - 1));
  return (bits & 0x8000 ? -steps : steps) / (1 << 24);
}
