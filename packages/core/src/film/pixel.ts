import type { Float, Vec3 } from "@rayfarm/jit";
import { pathState, type State, type StateFields, type Values } from "../integrator/state.js";

/**
 * What a pixel's samples have left in a path state of floats, taken in the samples' order. The film keeps only the
 * statistics that something asks for.
 */
export interface Pixel {
  readonly samples: Float;
  sum<F extends StateFields>(state: State<F>): Values<F>;
  sumOfSquares<F extends StateFields>(state: State<F>): Values<F>;
  /** The sum of the squares of each batch's sum. */
  sumOfBatchSquares<F extends StateFields>(state: State<F>): Values<F>;
  /** As the pixel's first sample left it. */
  first<F extends StateFields>(state: State<F>): Values<F>;
  /** As the sample with the most `Closeness` left it. */
  central<F extends StateFields>(state: State<F>): Values<F>;
  /**
   * For a state whose fields are pairs of an id and its coverage: the first `count` ids that came, which must be an even
   * number, each with the sum of its coverage. Zeros fill the rest.
   */
  coverage(state: State, count: number): Covered[];
  mean(sum: Vec3): Vec3;
}

/** Above 0, and the larger the nearer a sample is to its pixel's centre. */
export const Closeness = pathState({ closeness: "float" }, ({ offCenter }) => ({
  closeness: offCenter.add(1).reciprocal(),
}));

export interface Covered {
  id: Float;
  coverage: Float;
}

/** Turns a pixel's statistics into its colour, and says how noisy that is. */
export interface ColorEstimator {
  /** Over all samples. */
  sums(pixel: Pixel): { radiance: Vec3; alpha: Float };
  /** Of one sample, relative to the pixel's brightness. It steers adaptive sampling. */
  relativeVariance(pixel: Pixel): Float;
  /** Of one sample. */
  luminanceVariance(pixel: Pixel): Float;
}

/** A batch is this many samples of each pixel of one cell. */
export const BATCH_SAMPLES = 8;
