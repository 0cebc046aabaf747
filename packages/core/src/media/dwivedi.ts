/**
 * Dwivedi sampling, which leads a walk in a half-space back to its surface: Křivánek and d'Eon 2014, "A Zero-variance-based
 * Sampling Scheme for Monte Carlo Subsurface Scattering". With μ the cosine to the outward normal, directions go by
 * 1 / (1 − κ μ), and distances by the extinction times 1 − κ μ. κ is the mean free path over the diffusion length.
 */
import { exp, type Float, log } from "@rayfarm/jit";

/** The first terms of its series in the albedo of one scattering. Any value between 0 and 1 is free of bias. */
export function dwivediKappa(albedo: Float): Float {
  const absorbed = albedo.oneMinus();
  return absorbed.mul(3).sqrt().mul(absorbed.mul(0.4).oneMinus()).clamp(0.01, 0.9);
}

const logRange = (kappa: Float): Float => log(kappa.add(1).div(kappa.oneMinus()));

/** A direction's density is that of an even one, times this, over 1 − κ μ. */
export const dwivediNorm = (kappa: Float): Float => kappa.mul(2).div(logRange(kappa));

/** Gives μ. `norm` is `dwivediNorm`. */
export function sampleDwivedi(kappa: Float, norm: Float, u: Float): Float {
  const stretch = kappa.add(1).mul(exp(u.mul(kappa).mul(-2).div(norm)));
  return stretch.oneMinus().div(kappa).clamp(-1, 1);
}
