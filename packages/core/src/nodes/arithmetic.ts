/** Arithmetic as Blender's nodes define it: where mathematics gives no number, they give 0. */
import {
  type Bool,
  callShared,
  computeWhere,
  type Float,
  float,
  type FloatLike,
  pow,
  repeatWhile,
  variable,
  type Vec3,
  vec3,
} from "@rayfarm/jit";

export const oneIf = (condition: Bool): Float => condition.select(1, 0);

export const saturate = (x: Float): Float => x.clamp(0, 1);

/** Between two limits that may come in either order. */
export const clampBetween = (x: Float, a: Float, b: Float): Float => x.clamp(a.min(b), a.max(b));

export const fract = (x: Float): Float => x.sub(x.floor());

/** Unlike `mix`, it gives exactly `b` at t = 1, however large `a` is. */
export const lerp = (a: Float, b: FloatLike, t: Float): Float => a.mul(t.oneMinus()).add(t.mul(b));

/** Hermite's cubic and Perlin's quintic, for t from 0 to 1. */
export const smoothStep = (t: Float): Float => float(3).sub(t.add(t)).mul(t.square());
export const smootherStep = (t: Float): Float => t.square().mul(t).mul(t.mul(6).sub(15).mul(t).add(10));

export const safeDivide = (a: Float, b: Float): Float => b.ne(0).select(a.div(b), 0);

export const safeNormalize = (vector: Vec3): Vec3 => vector.mul(safeDivide(float(1), vector.length()));

/** Applies `formula` to the vectors' x, then to their y and to their z. */
export function perComponent(formula: (...parts: Float[]) => Float, ...vectors: Vec3[]): Vec3 {
  const [x, y, z] = [0, 1, 2].map((axis) => formula(...vectors.map((vector) => vector.components[axis])));
  return vec3(x, y, z);
}

/** Two parts of 12 bits, whose products are exact (Dekker 1971). */
function halves(x: Float): Float[] {
  const high = x.bits().and(~0xfff).asFloat();
  return [high, x.sub(high)];
}

/** With the sign of `a`. It is exact, as C's `fmod` is: 1 modulo 0.1 is almost 0.1, which a flat face shows plainly. */
export function remainder(a: Float, b: FloatLike): Float {
  return callShared("remainder", [a, float(b)], (dividend, divisor) => {
    const [x, y] = [dividend.abs(), divisor.abs()];
    const parts = halves(y);
    const products = halves(x.div(y).floor()).flatMap((quotient) => parts.map((part) => quotient.mul(part)));
    const rest = products.reduce((left, product) => left.sub(product), x);
    const size = rest.lt(0).select(rest.add(y), rest).clamp(0, y);
    return [dividend.lt(0).select(size.neg(), size)];
  })[0];
}

const LARGEST = 3e38;

/** Whole powers come from repeated squaring, so that 2³ is exactly 8. A negative base has only those. */
export function power(a: Float, b: Float): Float {
  return callShared("power", [a, b], (base, exponent) => {
    const whole = exponent.trunc();
    const [count, square, product] = [variable(whole.abs().toInt()), variable(base), variable(float(1))];
    repeatWhile(
      () => count.get().gt(0),
      () => {
        product.update((soFar) => soFar.mul(count.get().and(1).eq(1).select(square.get(), 1)));
        square.update((last) => last.square());
        count.update((last) => last.shr(1));
      },
    );
    const root = (): Float => base.gt(0).select(pow(base, exponent.sub(whole)), 0);
    const result = whole
      .lt(0)
      .select(product.get().reciprocal(), product.get())
      .clamp(-LARGEST, LARGEST)
      .mul(computeWhere(exponent.ne(whole), root, float(1)));
    return [base.eq(0).select(oneIf(exponent.eq(0)), result.min(LARGEST))];
  })[0];
}
