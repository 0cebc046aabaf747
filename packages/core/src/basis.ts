import { float, type Vec3, vec3 } from "@rayfarm/jit";

/** Three axes, by their directions in the space outside. */
export class Basis {
  constructor(
    readonly x: Vec3,
    readonly y: Vec3,
    readonly z: Vec3,
  ) {}

  /** Orthonormal, around a unit vector: Duff et al. 2017, "Building an Orthonormal Basis, Revisited". */
  static around(z: Vec3): Basis {
    const sign = z.z.lt(0).select(-1, 1);
    const a = float(-1).div(sign.add(z.z));
    const b = z.x.mul(z.y).mul(a);
    const x = vec3(sign.mul(z.x.square()).mul(a).add(1), sign.mul(b), sign.mul(z.x).neg());
    return new Basis(x, vec3(b, z.y.square().mul(a).add(sign), z.y.neg()), z);
  }

  /** The inverse of `toWorld` if the basis is orthonormal, and its transpose in any case. */
  toLocal(vector: Vec3): Vec3 {
    return vec3(vector.dot(this.x), vector.dot(this.y), vector.dot(this.z));
  }

  toWorld(vector: Vec3): Vec3 {
    return this.x.mul(vector.x).add(this.y.mul(vector.y)).add(this.z.mul(vector.z));
  }
}
