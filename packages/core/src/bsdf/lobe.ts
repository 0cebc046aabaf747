import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { Bsdf, BsdfSample, BsdfValue } from "./bsdf.js";

/** A BSDF that can be a term of a sum. */
export interface Lobe extends Bsdf {
  /** Roughly the share of light that it scatters, and above 0 if it scatters any. The constant 0 leaves it out. */
  readonly share: Float;
  sample(u: Vec3): LobeSample;
}

export interface LobeSample extends BsdfSample {
  /** False if the direction came out on the wrong side of the surface. Then the weight is black and the pdf 0. */
  valid: Bool;
}

/** The `share` of a lobe with this albedo. */
export function shareOf(albedo: Vec3): Float {
  return albedo.x === albedo.y && albedo.x === albedo.z ? albedo.x : albedo.sum().mul(1 / 3);
}

/** A value with both its parts changed alike. */
export function mapValue({ value, diffuse, pdf }: BsdfValue, change: (part: Vec3) => Vec3): BsdfValue {
  const changed = change(value);
  return { value: changed, diffuse: diffuse === value ? changed : diffuse && change(diffuse), pdf };
}

export const diffuseValue = (value: Vec3, pdf: Float): BsdfValue => ({ value, diffuse: value, pdf });

/** The least cosine of `wo` that lobes divide by. */
export const MIN_COS = 1e-5;

/** Keeps a divisor above zero. Its reciprocal is still finite. */
export const TINY = 1e-30;
