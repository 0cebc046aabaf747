/** Adds a cell's samples up in their order, decides when a pixel has enough, and turns the sums into channels. */
import * as jit from "@rayfarm/jit";
import {
  type Bool,
  type Float,
  float,
  forRange,
  type Int,
  loadFloats,
  ROW,
  store,
  struct,
  vec3,
  when,
} from "@rayfarm/jit";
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
  samples: "int",
  /** 1 once adaptive sampling has found the pixel clean enough. */
  stopped: "int",
  /** The last `relativeVariance`. */
  variance: "float",
  padding: "int",
});

/** Darker than this, squared, a pixel's error counts as it would at this brightness. */
const DARK_SQUARED = 0.01;

/** `noise` is the error that is accepted at this many samples. */
const REFERENCE_SAMPLES = 64;

/**
 * How far a pixel is judged by its own samples, and not by its cell's. More finds edges and sparkles better, but also
 * stops more pixels before they have met a rare bright path, which darkens them.
 */
const OWN_WEIGHT = 0.4;

export class Film {
  readonly #offset: number;

  constructor(readonly stages: Stages) {
    this.#offset = stages.layout.reserve(CELL_SIZE * CELL_SIZE * Pixel.size);
  }

  #pixelAt(workspace: Int, index: Int): Int {
    return workspace.add(this.#offset).add(index.mul(Pixel.size));
  }

  /** Does `step` if the pixel takes more samples. */
  ifSampling(workspace: Int, index: Int, step: () => void): void {
    if (this.stages.plan.adaptive) when(Pixel.at(this.#pixelAt(workspace, index)).get("stopped").eq(0), step);
    else step();
  }

  #forEachSampling(workspace: Int, pixels: Int, step: (pixel: Int) => void): void {
    forRange(0, pixels, 1, (index) => this.ifSampling(workspace, index, () => step(this.#pixelAt(workspace, index))));
  }

  clear(workspace: Int, pixels: Int): void {
    forRange(workspace.add(this.#offset), this.#pixelAt(workspace, pixels), ROW, (row) =>
      store(row, float(0).spread()),
    );
  }

  /** The batch has `samples` paths for each pixel that takes more, in turn. */
  add(workspace: Int, pixels: Int, samples: Int, isFirst: Bool): void {
    const { plan, catchesShadows } = this.stages;
    const { radiance, albedo, normal, backdrop, received, squares, batchSquares } = Pixel.offsets;
    const rows = [radiance, ...(plan.passes ? [albedo, normal] : []), ...(catchesShadows ? [backdrop, received] : [])];
    const path = jit.uniformVariable(this.stages.firstPath(workspace));
    this.#forEachSampling(workspace, pixels, (pixel) => {
      Pixel.at(pixel).write({ samples: Pixel.at(pixel).get("samples").add(samples) });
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

  /** Of one sample. It is measured between batches, which takes their stratification into account. */
  #relativeVariance(pixel: Int): Float {
    const { radiance, batchSquares, alpha, batchAlphaSquares, received, unblocked, caught, samples } =
      Pixel.at(pixel).read();
    const count = samples.toFloat();
    const batches = count.div(BATCH_SAMPLES);
    const varianceOf = (squares: Float, squaredMean: Float): Float =>
      squares.div(BATCH_SAMPLES).sub(squaredMean.mul(count)).div(batches.sub(1));
    const meanSquared = radiance.div(count).map((mean) => mean.square());
    const ofColor = batchSquares.zip(meanSquared, varianceOf).div(meanSquared.add(DARK_SQUARED)).sum().div(3);
    const ofAlpha = this.stages.plan.transparent ? varianceOf(batchAlphaSquares, alpha.div(count).square()) : 0;
    const lit = luminance(received).div(unblocked).min(1);
    const ofShadow = this.stages.catchesShadows ? lit.mul(lit.oneMinus()).mul(caught).div(count) : 0;
    return ofColor.add(ofAlpha).add(ofShadow);
  }

  /**
   * Stops the pixels that are clean enough after `samples`, and tells whether all now are.
   * Samples go where they take away the most error: so the error that is accepted grows as the root of the samples
   * taken. Bringing every pixel to one error would give no better a picture than equal samples do.
   */
  stopClean(workspace: Int, pixels: Int, samples: Int): Bool {
    this.#forEachSampling(workspace, pixels, (pixel) =>
      Pixel.at(pixel).write({ variance: this.#relativeVariance(pixel) }),
    );
    const total = jit.uniformVariable(float(0));
    forRange(0, pixels, 1, (index) =>
      total.update((sum) => sum.add(Pixel.at(this.#pixelAt(workspace, index)).get("variance"))),
    );
    const ofCell = total
      .get()
      .div(pixels.toFloat())
      .mul(1 - OWN_WEIGHT);
    const accepted = globals().get("noise").mul(samples.toFloat()).square().div(REFERENCE_SAMPLES);

    const allClean = jit.uniformVariable(jit.bool(true));
    this.#forEachSampling(workspace, pixels, (pixel) => {
      const isClean = Pixel.at(pixel).get("variance").mul(OWN_WEIGHT).add(ofCell).le(accepted);
      Pixel.at(pixel).write({ stopped: isClean.toInt() });
      allClean.update((old) => old.and(isClean));
    });
    return allClean.get();
  }

  channelsAt(workspace: Int, index: Int): Record<Channel, Float> {
    const { plan, catchesShadows } = this.stages;
    const sums = Pixel.at(this.#pixelAt(workspace, index)).read();
    const count = sums.samples.toFloat();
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
