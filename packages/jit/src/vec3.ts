import { type Bool, type Float, float, type FloatLike } from "./values.js";

export type Vec3Like = Vec3 | FloatLike;

/** One number stands for three equal ones. */
export function vec3(value: Vec3Like | readonly [FloatLike, FloatLike, FloatLike]): Vec3;
export function vec3(x: FloatLike, y: FloatLike, z: FloatLike): Vec3;
export function vec3(x: Vec3Like | readonly FloatLike[], y?: FloatLike, z?: FloatLike): Vec3 {
  if (x instanceof Vec3) return x;
  if (Array.isArray(x)) return new Vec3(float(x[0]), float(x[1]), float(x[2]));
  const first = float(x as FloatLike);
  return new Vec3(first, float(y ?? first), float(z ?? first));
}

/** Three staged floats: a point, a direction or a colour. Arithmetic is component by component. */
export class Vec3 {
  constructor(
    readonly x: Float,
    readonly y: Float,
    readonly z: Float,
  ) {}

  get components(): [Float, Float, Float] {
    return [this.x, this.y, this.z];
  }

  /** Equal components are computed once, so grey costs a third of a colour. */
  map(each: (component: Float) => Float): Vec3 {
    return this.zip(this, each);
  }

  zip(other: Vec3Like, each: (a: Float, b: Float) => Float): Vec3 {
    const b = vec3(other);
    const x = each(this.x, b.x);
    if (this.x === this.y && this.x === this.z && b.x === b.y && b.x === b.z) return new Vec3(x, x, x);
    return new Vec3(x, each(this.y, b.y), each(this.z, b.z));
  }

  add(other: Vec3Like): Vec3 {
    return this.zip(other, (a, b) => a.add(b));
  }

  sub(other: Vec3Like): Vec3 {
    return this.zip(other, (a, b) => a.sub(b));
  }

  mul(other: Vec3Like): Vec3 {
    return this.zip(other, (a, b) => a.mul(b));
  }

  /** By one number, this multiplies by its reciprocal. */
  div(other: Vec3Like): Vec3 {
    return other instanceof Vec3 ? this.zip(other, (a, b) => a.div(b)) : this.mul(float(other).reciprocal());
  }

  min(limit: Vec3Like): Vec3 {
    return this.zip(limit, (a, b) => a.min(b));
  }

  max(limit: Vec3Like): Vec3 {
    return this.zip(limit, (a, b) => a.max(b));
  }

  neg(): Vec3 {
    return this.map((a) => a.neg());
  }

  abs(): Vec3 {
    return this.map((a) => a.abs());
  }

  oneMinus(): Vec3 {
    return this.map((a) => a.oneMinus());
  }

  /** From this at t = 0 to `other` at t = 1. */
  mix(other: Vec3Like, t: FloatLike): Vec3 {
    return this.zip(other, (a, b) => a.mix(b, t));
  }

  /** This where `condition` holds, and `otherwise` elsewhere. */
  where(condition: Bool, otherwise: Vec3Like): Vec3 {
    return this.zip(otherwise, (a, b) => condition.select(a, b));
  }

  sum(): Float {
    return this.x.add(this.y).add(this.z);
  }

  maxComponent(): Float {
    return this.x.max(this.y).max(this.z);
  }

  dot(other: Vec3): Float {
    return this.mul(other).sum();
  }

  cross({ x, y, z }: Vec3): Vec3 {
    return new Vec3(
      this.y.mul(z).sub(this.z.mul(y)),
      this.z.mul(x).sub(this.x.mul(z)),
      this.x.mul(y).sub(this.y.mul(x)),
    );
  }

  lengthSquared(): Float {
    return this.dot(this);
  }

  length(): Float {
    return this.lengthSquared().sqrt();
  }

  normalize(): Vec3 {
    return this.div(this.length());
  }
}
