/** Adds a cell's samples up in their order, decides when there are enough, and turns the sums into channels. */
import * as jit from "@rayfarm/jit";
import { type Bool, type Float, float, forRange, type Int, loadFloats, ROW, store, struct, vec3 } from "@rayfarm/jit";
import { luminance } from "../color.js";
import { globals } from "../globals.js";
import { CELL_SIZE, type Channel } from "../tile.js";
import { BATCH_SAMPLES, RECORD_BYTES, Tally, TALLY_OFFSET } from "./records.js";
import type { Stages } from "./stages.js";

/** Beside the sums: of the samples' squares, and of the squares of whole batches' sums. */
const Pixel = struct({
  ...Tally.fields,
  squares: "vec3",
  alphaSquares: "float",
  batchSquares: "vec3",
  batchAlphaSquares: "float",
});

/** Darker than this, squared, a pixel's error counts as it would at this brightness. */
const DARK_SQUARED = 0.01;

/** `noise` is the error that is accepted at this many samples. */
const REFERENCE_SAMPLES = 64;

export class Film {
  readonly #offset: number;

  constructor(readonly stages: Stages) {
    this.#offset = stages.layout.reserve(CELL_SIZE * CELL_SIZE * Pixel.size);
  }

  #forEachPixel(workspace: Int, count: Int, step: (pixel: Int) => void): void {
    const first = workspace.add(this.#offset);
    forRange(first, first.add(count.mul(Pixel.size)), Pixel.size, step);
  }

  clear(workspace: Int, pixels: Int): void {
    const first = workspace.add(this.#offset);
    forRange(first, first.add(pixels.mul(Pixel.size)), ROW, (row) => store(row, float(0).spread()));
  }

  /** The batch has `samples` paths for each pixel in turn. */
  add(workspace: Int, pixels: Int, samples: Int, isFirst: Bool): void {
    const { plan, catchesShadows } = this.stages;
    const { radiance, albedo, normal, backdrop, received, squares, batchSquares } = Pixel.offsets;
    const rows = [radiance, ...(plan.passes ? [albedo, normal] : []), ...(catchesShadows ? [backdrop, received] : [])];
    const path = jit.uniformVariable(this.stages.firstPath(workspace));
    this.#forEachPixel(workspace, pixels, (pixel) => {
      const first = path.get();
      path.set(first.add(samples.mul(RECORD_BYTES)));
      const sums = rows.map(() => jit.variable(float(0)));
      const sumOfSquares = jit.variable(float(0));
      forRange(first, path.get(), RECORD_BYTES, (record) => {
        const values = rows.map((row) => loadFloats(record, TALLY_OFFSET + row));
        sums.forEach((sum, index) => sum.update((old) => old.add(values[index])));
        if (plan.passes) sumOfSquares.update((old) => old.add(values[0].min(1e15).square()));
      });
      const addRow = (row: number, values: Float): void => store(pixel, loadFloats(pixel, row).add(values), row);
      const kept = Pixel.at(pixel).read("depth", "objectId");
      rows.forEach((row, index) => addRow(row, sums[index].get()));
      if (plan.adaptive) addRow(batchSquares, sums[0].get().min(1e15).square());
      if (!plan.passes) return;
      addRow(squares, sumOfSquares.get());
      // A mean of these would be a depth or an id that nothing has.
      const own = Tally.at(first, TALLY_OFFSET).read("depth", "objectId");
      Pixel.at(pixel).write({
        depth: isFirst.select(own.depth, kept.depth),
        objectId: isFirst.select(own.objectId, kept.objectId),
      });
    });
  }

  /**
   * Samples go where they take away the most error: so the error that is accepted grows as the root of the samples
   * taken. Bringing every cell to one error would give no better a picture than equal samples do.
   * The error is measured between batches, which takes their stratification into account.
   */
  isClean(workspace: Int, pixels: Int, samples: Int): Bool {
    const count = samples.toFloat();
    const batches = count.div(BATCH_SAMPLES);
    const error = jit.uniformVariable(float(0));
    this.#forEachPixel(workspace, pixels, (pixel) => {
      const { radiance, batchSquares, alpha, batchAlphaSquares, received, unblocked, caught } = Pixel.at(pixel).read();
      const meanSquared = radiance.div(count).map((mean) => mean.square());
      const varianceOf = (squares: Float, squaredMean: Float): Float =>
        squares
          .div(batches.mul(BATCH_SAMPLES * BATCH_SAMPLES))
          .sub(squaredMean)
          .div(batches.sub(1));
      const variance = batchSquares.zip(meanSquared, varianceOf);
      const ofAlpha = this.stages.plan.transparent ? varianceOf(batchAlphaSquares, alpha.div(count).square()) : 0;
      const lit = luminance(received).div(unblocked).min(1);
      const ofShadow = this.stages.catchesShadows ? lit.mul(lit.oneMinus()).mul(caught).div(count.square()) : 0;
      error.update((sum) =>
        sum
          .add(
            variance
              .div(meanSquared.add(DARK_SQUARED))
              .sum()
              .mul(1 / 3),
          )
          .add(ofShadow)
          .add(ofAlpha),
      );
    });
    return error.get().le(globals().get("noise").square().mul(count.div(REFERENCE_SAMPLES)).mul(pixels.toFloat()));
  }

  channelsAt(workspace: Int, index: Int, samples: Int): Record<Channel, Float> {
    const { plan, catchesShadows } = this.stages;
    const sums = Pixel.at(workspace.add(this.#offset).add(index.mul(Pixel.size))).read();
    const count = samples.toFloat();
    const mean = (sum: jit.Vec3): jit.Vec3 => sum.div(vec3(count));
    const lit = catchesShadows ? luminance(sums.received).div(sums.unblocked).min(1) : float(1);
    const color = mean(catchesShadows ? sums.radiance.add(sums.backdrop.mul(lit)) : sums.radiance);
    const alpha = plan.transparent ? sums.alpha.add(sums.caught.mul(lit.oneMinus())).div(count).min(1) : float(1);
    const [albedo, normal] = [mean(sums.albedo), mean(sums.normal)];
    const spread = mean(sums.squares).zip(mean(sums.radiance), (square, value) =>
      square.sub(value.square()).max(0).sqrt(),
    );
    return {
      R: color.x,
      G: color.y,
      B: color.z,
      A: alpha,
      "albedo.R": albedo.x,
      "albedo.G": albedo.y,
      "albedo.B": albedo.z,
      "normal.X": normal.x,
      "normal.Y": normal.y,
      "normal.Z": normal.z,
      "depth.Z": sums.depth,
      "id.V": sums.objectId,
      "samples.V": count,
      "variance.V": luminance(spread)
        .square()
        .add(luminance(mean(sums.backdrop)).square().mul(lit.mul(lit.oneMinus())))
        .div(count.sub(1).max(1)),
    };
  }
}
