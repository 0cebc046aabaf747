import type { Float } from "@rayfarm/jit";
import { luminance } from "../color.js";
import { pathState } from "../integrator/state.js";
import { BATCH_SAMPLES, type ColorEstimator } from "./pixel.js";

/** A sample's estimate, premultiplied by its alpha. */
export const Radiance = pathState({ radiance: "vec3", alpha: "float" }, () => ({ radiance: 0, alpha: 1 }));

/** Darker than this, squared, a pixel's error counts as it would at this brightness. */
const DARK_SQUARED = 0.01;

/** The mean of the samples. */
export function meanRadiance({ transparent }: { transparent: boolean }): ColorEstimator {
  return {
    sums: (pixel) => pixel.sum(Radiance),

    /** By batch means, which takes the stratification within a batch into account. */
    relativeVariance(pixel) {
      const [sums, squares, count] = [pixel.sum(Radiance), pixel.sumOfBatchSquares(Radiance), pixel.samples];
      const varianceOf = (square: Float, squaredMean: Float): Float =>
        square.div(BATCH_SAMPLES).sub(squaredMean.mul(count)).div(count.div(BATCH_SAMPLES).sub(1));
      const meanSquared = sums.radiance.div(count).map((mean) => mean.square());
      const ofColor = squares.radiance.zip(meanSquared, varianceOf).div(meanSquared.add(DARK_SQUARED)).sum().div(3);
      return ofColor.add(transparent ? varianceOf(squares.alpha, sums.alpha.div(count).square()) : 0);
    },

    luminanceVariance(pixel) {
      const [squares, sum] = [pixel.sumOfSquares(Radiance).radiance, pixel.sum(Radiance).radiance];
      const deviation = pixel
        .mean(squares)
        .zip(pixel.mean(sum), (square, mean) => square.sub(mean.square()).max(0).sqrt());
      return luminance(deviation).square();
    },
  };
}
