import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { sampleCone } from "../sampling.js";
import { MIN_COS } from "./lobe.js";

/** A narrower distribution would drown in the rounding of 32-bit directions. It blurs by 0.02°. */
const MIN_ALPHA = 2e-4;

export interface Anisotropy {
  /** Raises alpha toward 1 along the axis by its square, as in KHR_materials_anisotropy. */
  strength: Float;
  /** A unit vector in the shading plane. */
  axis: Vec3;
}

/**
 * The GGX distribution of microfacet normals, as seen from `wo`, with Smith's height-correlated masking (Heitz 2014,
 * "Understanding the Masking-Shadowing Function"). The surface is a hemisphere that has been stretched by 1 / alpha.
 */
export class Ggx {
  /** Along the axis and across it: one and the same value if the surface is isotropic. */
  readonly alphaX: Float;
  readonly alphaY: Float;
  /** A little above the surface at least. */
  readonly wo: Vec3;
  /** The length of `wo` once the stretch is undone: cos θ · (1 + 2Λ). */
  readonly woLength: Float;
  readonly #axis: Vec3;
  readonly #inverseX: Float;
  readonly #inverseY: Float;

  constructor(
    wo: Vec3,
    readonly roughness: Float,
    readonly anisotropy?: Anisotropy,
  ) {
    this.alphaY = roughness.square().clamp(MIN_ALPHA, 1);
    this.alphaX = this.alphaY.mix(1, anisotropy?.strength.square().min(1) ?? 0);
    this.#axis = anisotropy?.axis ?? vec3(1, 0, 0);
    this.#inverseY = this.alphaY.reciprocal();
    this.#inverseX = anisotropy === undefined ? this.#inverseY : this.alphaX.reciprocal();
    this.wo = vec3(wo.x, wo.y, wo.z.max(MIN_COS));
    this.woLength = this.unstretch(this.wo).length();
  }

  /** Turns a vector about z, so that the axis is x. */
  alongAxis({ x, y, z }: Vec3): Vec3 {
    const { x: cos, y: sin } = this.#axis;
    return vec3(x.mul(cos).add(y.mul(sin)), y.mul(cos).sub(x.mul(sin)), z);
  }

  protected fromAxis({ x, y, z }: Vec3): Vec3 {
    const { x: cos, y: sin } = this.#axis;
    return vec3(x.mul(cos).sub(y.mul(sin)), y.mul(cos).add(x.mul(sin)), z);
  }

  protected unstretch(direction: Vec3): Vec3 {
    return this.alongAxis(direction).mul(vec3(this.alphaX, this.alphaY, 1));
  }

  /** D is `peak` times this. The normal has any length but zero. */
  falloff(normal: Vec3, lengthSquared: Float): Float {
    const scaled = this.alongAxis(normal).mul(vec3(this.#inverseX, this.#inverseY, 1));
    return lengthSquared.div(scaled.lengthSquared()).square();
  }

  get peak(): Float {
    return this.#inverseX.mul(this.#inverseY).mul(1 / Math.PI);
  }

  /** G₂ / (2 cos θo), for a `wi` on either side. */
  visibility(wi: Vec3): Float {
    const cos = wi.z.abs();
    return cos.div(cos.mul(this.woLength).add(this.wo.z.mul(this.unstretch(wi).length())));
  }

  /**
   * A normal, not of unit length, with density 2 D (wo · h) / (reach + woLength): Dupuy and Benyoub 2023, "Sampling
   * Visible GGX Normals with Spherical Caps". A `reach` of wo.z covers all normals that `wo` sees.
   */
  sampleNormal(u: Vec3, reach: Float): Vec3 {
    const scale = this.woLength.reciprocal();
    const onCap = sampleCone(u.x, u.y, reach.mul(scale).add(1));
    const { x, y, z } = onCap.add(this.unstretch(this.wo).mul(scale)).mul(vec3(this.alphaX, this.alphaY, 1));
    return this.fromAxis(vec3(x, y, z.max(1e-12)));
  }

  /**
   * A `reach` that leaves out most normals that would reflect `wo` into the surface, which are half of them at
   * roughness 1: Eto and Tokuyoshi 2023, "Bounded VNDF Sampling for Smith-GGX Reflections", equation 5.
   */
  get reflectionReach(): Float {
    const { x, y, z } = this.wo;
    const s2 = x.square().add(y.square()).sqrt().add(1).square();
    const a2 = this.alphaY.square();
    return float(1)
      .sub(a2)
      .mul(s2)
      .div(s2.add(a2.mul(z.square())))
      .mul(z);
  }
}
