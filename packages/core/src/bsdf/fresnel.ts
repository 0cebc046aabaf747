/** How much a smooth boundary reflects, by the cosine between the ray and its normal. */
import type { Float } from "@rayfarm/jit";
import { TINY } from "./lobe.js";

/** Head-on, between air and an index of refraction or its reciprocal. */
export function normalReflectance(ior: Float): Float {
  return ior.sub(1).div(ior.add(1)).square();
}

/**
 * Exact, for unpolarised light. `eta` is the far side's index over the near side's, and `etaCosT` is eta times the
 * cosine of the refracted ray: 0 under total reflection, which gives exactly 1.
 */
export function fresnel(cos: Float, etaCosT: Float, eta: Float): Float {
  const stretched = cos.mul(eta.square());
  const [across, along] = [cos.add(etaCosT), stretched.add(etaCosT)];
  const [s, p] = [cos.sub(etaCosT).mul(along), stretched.sub(etaCosT).mul(across)];
  const mean = s.square().add(p.square()).mul(0.5).div(across.mul(along).square().max(TINY));
  return etaCosT.gt(0).select(mean.min(1), 1);
}

/** The same, from the cosine on the near side alone. */
export function fresnelAt(cos: Float, eta: Float): Float {
  return fresnel(cos, eta.square().sub(cos.square().oneMinus()).max(0).sqrt(), eta);
}

/** How far that has risen from its head-on value toward 1. */
export function exactRise(cos: Float, eta: Float): Float {
  const f0 = normalReflectance(eta);
  return fresnelAt(cos, eta).sub(f0).div(f0.oneMinus().max(TINY)).clamp(0, 1);
}

/** How far a metal's reflectance has risen from its head-on value toward 1: Schlick's (1 − cos)⁵. */
export function metalRise(cos: Float): Float {
  const t = cos.oneMinus();
  return t.square().square().mul(t);
}

/**
 * The same for a dielectric. It follows the exact curve for an index of 1.5 within 0.5%, where Schlick's is up to 22%
 * too dark, and needs neither a root nor a division.
 */
export function dielectricRise(cos: Float): Float {
  const t2 = cos.oneMinus().square();
  return metalRise(cos).mul(0.4283).add(0.4918).mul(t2).add(0.0799).mul(t2);
}

/** The cosine-weighted means of the two curves over the hemisphere. */
export const MEAN_METAL_RISE = 1 / 21;
export const MEAN_DIELECTRIC_RISE = 0.0539;
