/** The job `train`: each item traces one batch at pixels from all over the picture, and reports where its light came from. */
import {
  type Bool,
  type Float,
  float,
  forRange,
  type Int,
  int,
  type Module,
  type StructView,
  uniformVariable,
  when,
} from "@rayfarm/jit";
import { BATCH_SAMPLES } from "../film/pixel.js";
import { globals } from "../globals.js";
import {
  BATCH_CAPACITY,
  SAMPLES_OFFSET,
  TRAINING_PIXELS as PIXELS,
  TrainingBatch,
  trainingBatchBytes,
  TrainingJob,
  TrainingPixel,
  TrainingSample,
} from "../integrator/guiding/layout.js";
import { hash, unitOf } from "../sampler/sampler.js";
import { Departure, type DepartureLog, DirectLight, LOG_CAPACITY, luminanceOf } from "./departure-log.js";
import { RECORD_BYTES } from "./records.js";

/** Roberts' R2 sequence, in 32-bit fixed point. */
function pixelOf(number: Int): [Int, Int] {
  const { width, height } = globals().read("width", "height");
  return [number.mul(0xc13fa9a9).shr(16).mul(width).shr(16), number.mul(0x91e10da5).shr(16).mul(height).shr(16)];
}

/** A sample weighs what it added, over the picture's mean luminance plus this much of its own pixel's. */
const OWN_PIXEL = 0.25;

/** Of one pixel's paths. */
class Moments {
  readonly #sum = uniformVariable(float(0));
  readonly #squares = uniformVariable(float(0));

  add(value: Float): void {
    this.#sum.update((old) => old.add(value));
    this.#squares.update((old) => old.add(value.square()));
  }

  variance(): Float {
    return this.#squares
      .get()
      .sub(this.#sum.get().square().div(BATCH_SAMPLES))
      .max(0)
      .div(BATCH_SAMPLES - 1);
  }
}

export interface BatchSteps {
  assignSample(path: Int, x: Int, y: Int, sample: Int): void;
  trace(workspace: Int): void;
}

export function defineTrainingJob(module: Module, log: DepartureLog, steps: BatchSteps): void {
  const { memory } = log;

  module.define("train", ["int", "int", "int", "int"], (thread, argument, item) => {
    const { workspaces, workspaceSize } = globals().read();
    const workspace = workspaces.add(thread.mul(workspaceSize));
    const job = TrainingJob.at(argument).read();
    const [firstPath, batch] = [
      memory.paths.firstPath(workspace),
      job.batches.add(item.mul(trainingBatchBytes(log.isGuided))),
    ];
    const forEachPath = (pixel: Int, step: (path: Int, sample: Int) => void): void =>
      forRange(0, BATCH_SAMPLES, 1, (sample) =>
        step(firstPath.add(pixel.mul(BATCH_SAMPLES).add(sample).mul(RECORD_BYTES)), sample),
      );

    const live = memory.queue(workspace, "live");
    live.clear();
    forRange(0, PIXELS, 1, (pixel) => {
      const number = job.first.add(item).mul(PIXELS).add(pixel);
      forEachPath(pixel, (path, sample) => {
        steps.assignSample(path, ...pixelOf(number), sample);
        live.push(path);
      });
    });
    log.header(workspace).write({ end: log.start(workspace), rays: 0 });
    steps.trace(workspace);
    log.close(workspace, log.start(workspace));
    const { end, rays } = log.header(workspace).read();

    const pixelAt = (pixel: Int): StructView<typeof TrainingPixel.fields> =>
      TrainingPixel.at(batch.add(pixel.mul(TrainingPixel.size)), TrainingBatch.size);
    forRange(0, PIXELS, 1, (pixel) => {
      const [sum, most] = [0, 1].map(() => uniformVariable(float(0)));
      const [direct, indirect] = [new Moments(), new Moments()];
      forEachPath(pixel, (path) => {
        const [own, first] = [luminanceOf(memory, path), memory.paths.read(path, DirectLight).direct];
        sum.update((old) => old.add(own));
        most.update((old) => old.max(own));
        direct.add(first);
        indirect.add(own.sub(first));
      });
      pixelAt(pixel).write({
        mean: sum.get().div(BATCH_SAMPLES),
        trimmedMean: sum
          .get()
          .sub(most.get())
          .div(BATCH_SAMPLES - 1),
        directVariance: direct.variance(),
        indirectVariance: indirect.variance(),
      });
    });

    const [count, weight] = [uniformVariable(int(0)), uniformVariable(float(0))];
    if (log.isGuided) {
      forRange(log.start(workspace), end, Departure.size, (entry) => {
        const { position, direction, facing, light, path, throughput, bsdfPdf, arrived, distance } =
          Departure.at(entry).read();
        // A branch's record lies a whole batch after its path's.
        const pixel = path
          .sub(firstPath)
          .quotient(int(BATCH_SAMPLES * RECORD_BYTES))
          .and(PIXELS - 1);
        const brightness = pixelAt(pixel).get("trimmedMean").mul(OWN_PIXEL).add(job.luminance);
        const own = light.div(brightness).max(0);
        weight.update((old) => old.add(own));
        const number = job.first
          .add(item)
          .mul(LOG_CAPACITY * Departure.size)
          .add(entry.sub(log.start(workspace)));
        const keep = (isWanted: Bool, kept: Float): void =>
          when(isWanted.and(count.get().lt(BATCH_CAPACITY)), () => {
            const sample = batch.add(count.get().mul(TrainingSample.size));
            TrainingSample.at(sample, SAMPLES_OFFSET).write({
              position,
              direction,
              facing: facing.toFloat(),
              weight: kept,
              bsdfPdf,
              nearness: distance.reciprocal().min(1e15),
              radiance: light.div(throughput).clamp(0, 1e15),
            });
            count.update((old) => old.add(1));
          });
        keep(own.gt(unitOf(hash(number)).mul(job.threshold)), own.max(job.threshold));
        keep(
          unitOf(hash(number.add(1)))
            .lt(job.visitShare)
            .and(throughput.gt(0)),
          throughput.div(arrived).min(1e6).neg(),
        );
      });
    }
    TrainingBatch.at(batch).write({ weight: weight.get(), count: count.get(), rays });
    log.header(workspace).write({ end: 0 });
    return [int(0)];
  });
}
