/** Adaptive sampling: when a pixel has enough samples. */
import type { Bool, Float } from "@rayfarm/jit";
import { globals } from "../globals.js";

/** `noise` is the error that is accepted at this many samples. */
const REFERENCE_SAMPLES = 64;

/**
 * How far a pixel is judged by its own samples, and not by its cell's. More finds edges and sparkles better, but also
 * stops more pixels before they have met a rare bright path, which darkens them.
 */
const OWN_WEIGHT = 0.4;

/**
 * Takes relative variances of one sample: the pixel's, and the mean of its cell's.
 * Samples go where they take away the most error: so the error that is accepted grows as the root of the samples
 * taken. Bringing every pixel to one error would give no better a picture than equal samples do.
 */
export function hasConverged(variance: Float, cellVariance: Float, samples: Float): Bool {
  const accepted = globals().get("noise").mul(samples).square().div(REFERENCE_SAMPLES);
  return variance
    .mul(OWN_WEIGHT)
    .add(cellVariance.mul(1 - OWN_WEIGHT))
    .le(accepted);
}
