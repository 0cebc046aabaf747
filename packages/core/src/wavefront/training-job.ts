/** The job `train`: each item traces one batch at pixels from all over the picture, and reports where its light came from. */
import * as jit from "@rayfarm/jit";
import {
  type Float,
  float,
  forRange,
  type Int,
  int,
  loadInt,
  type Module,
  struct,
  uniformVariable,
  when,
  WORD,
} from "@rayfarm/jit";
import { originOf, rayState } from "../bvh/ray.js";
import { luminance } from "../color.js";
import { BATCH_SAMPLES } from "../film/pixel.js";
import { Radiance } from "../film/radiance.js";
import { globals } from "../globals.js";
import { Guiding } from "../integrator/guiding/guided-sample.js";
import {
  BATCH_CAPACITY,
  SAMPLES_OFFSET,
  TRAINING_BATCH_BYTES,
  TRAINING_PIXELS as PIXELS,
  TrainingBatch,
  TrainingJob,
  TrainingPixel,
  TrainingSample,
} from "../integrator/guiding/layout.js";
import { pathState } from "../integrator/state.js";
import { hash } from "../sampler/sampler.js";
import type { BatchMemory } from "./batch-memory.js";
import { BATCH_PATHS, RECORD_BYTES } from "./records.js";

/** A ray that left a vertex, with its path and the luminance that the path had found before it. */
const Departure = struct({ position: "vec3", before: "float", direction: "vec3", facing: "int", path: "int" });
const LOG_CAPACITY = 8 * BATCH_PATHS;

/** The luminance that a training path had found by its first vertex, which no guiding can change. */
const DirectLight = pathState({ direct: "float" });

/** `end` is 0 unless the batch is for training. */
const Log = struct({ end: "int" });

/** The rays of a training batch, in a thread's workspace. */
export class DepartureLog {
  readonly #offset: number;

  constructor(
    readonly memory: BatchMemory,
    readonly isGuided: boolean,
  ) {
    this.#offset = memory.layout.reserve(Log.size + (isGuided ? LOG_CAPACITY * Departure.size : 0));
  }

  start(workspace: Int): Int {
    return workspace.add(this.#offset + Log.size);
  }

  header(workspace: Int): jit.StructView<typeof Log.fields> {
    return Log.at(workspace, this.#offset);
  }

  /** Notes the live paths' rays, once their vertices' shadow rays are in. */
  note(workspace: Int, depth: Int): void {
    const { paths } = this.memory;
    when(depth.eq(0).and(this.header(workspace).get("end").ne(0)), () => {
      const first = paths.firstPath(workspace);
      forRange(first, first.add(BATCH_PATHS * RECORD_BYTES), RECORD_BYTES, (path) =>
        paths.write(path, DirectLight, { direct: luminance(paths.read(path, Radiance).radiance) }),
      );
    });
    if (!this.isGuided) return;
    const [live, header] = [this.memory.queue(workspace, "live"), this.header(workspace)];
    const limit = this.start(workspace).add((LOG_CAPACITY - BATCH_PATHS) * Departure.size);
    const end = uniformVariable(header.get("end"));
    when(end.get().ne(0).and(end.get().below(limit)), () => {
      forRange(live.start, live.end, WORD, (entry) => {
        const path = loadInt(entry);
        const { facing } = paths.read(path, Guiding);
        const before = luminance(paths.read(path, Radiance).radiance);
        Departure.at(end.get()).write({
          position: originOf(path),
          direction: rayState(path).get("direction"),
          before,
          facing,
          path,
        });
        end.update((address) => address.add(facing.ge(0).toInt().mul(Departure.size)));
        paths.write(path, Guiding, { facing: -1 });
      });
      header.write({ end: end.get() });
    });
  }
}

/** Roberts' R2 sequence, in 32-bit fixed point. */
function pixelOf(number: Int): [Int, Int] {
  const { width, height } = globals().read("width", "height");
  return [number.mul(0xc13fa9a9).shr(16).mul(width).shr(16), number.mul(0x91e10da5).shr(16).mul(height).shr(16)];
}

/** A sample weighs what it added, over the picture's mean luminance plus this much of its own pixel's. */
const OWN_PIXEL = 0.25;

export interface BatchSteps {
  assignSample(path: Int, x: Int, y: Int, sample: Int): void;
  trace(workspace: Int): void;
}

export function defineTrainingJob(module: Module, log: DepartureLog, steps: BatchSteps): void {
  const { memory } = log;
  const luminanceOf = (path: Int): Float => luminance(memory.paths.read(path, Radiance).radiance).min(1e15);

  module.define("train", ["int", "int", "int", "int"], (thread, argument, item) => {
    const { workspaces, workspaceSize } = globals().read();
    const workspace = workspaces.add(thread.mul(workspaceSize));
    const job = TrainingJob.at(argument).read();
    const [firstPath, batch] = [memory.paths.firstPath(workspace), job.batches.add(item.mul(TRAINING_BATCH_BYTES))];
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
    log.header(workspace).write({ end: log.start(workspace) });
    steps.trace(workspace);
    const end = log.header(workspace).get("end");

    const pixelAt = (pixel: Int): jit.StructView<typeof TrainingPixel.fields> =>
      TrainingPixel.at(batch.add(pixel.mul(TrainingPixel.size)), TrainingBatch.size);
    forRange(0, PIXELS, 1, (pixel) => {
      const [sum, most, squares] = [0, 1, 2].map(() => uniformVariable(float(0)));
      forEachPath(pixel, (path) => {
        const own = luminanceOf(path);
        sum.update((old) => old.add(own));
        most.update((old) => old.max(own));
        squares.update((old) => old.add(own.sub(memory.paths.read(path, DirectLight).direct).max(0).square()));
      });
      pixelAt(pixel).write({
        mean: sum.get().div(BATCH_SAMPLES),
        trimmedMean: sum
          .get()
          .sub(most.get())
          .div(BATCH_SAMPLES - 1),
        indirectSquare: squares.get().div(BATCH_SAMPLES),
      });
    });

    const [count, weight] = [uniformVariable(int(0)), uniformVariable(float(0))];
    if (log.isGuided) {
      forRange(log.start(workspace), end, Departure.size, (entry) => {
        const { position, direction, facing, before, path } = Departure.at(entry).read();
        const pixel = path.sub(firstPath).quotient(int(BATCH_SAMPLES * RECORD_BYTES));
        const brightness = pixelAt(pixel).get("mean").mul(OWN_PIXEL).add(job.luminance);
        const own = luminanceOf(path).sub(before).div(brightness).max(0);
        weight.update((old) => old.add(own));
        const number = job.first
          .add(item)
          .mul(LOG_CAPACITY * Departure.size)
          .add(entry.sub(log.start(workspace)));
        const least = hash(number)
          .shr(8)
          .toFloat()
          .mul(job.threshold)
          .mul(1 / (1 << 24));
        when(own.gt(least).and(count.get().lt(BATCH_CAPACITY)), () => {
          const sample = batch.add(count.get().mul(TrainingSample.size));
          TrainingSample.at(sample, SAMPLES_OFFSET).write({
            position,
            direction,
            facing: facing.toFloat(),
            weight: own.max(job.threshold),
          });
          count.update((old) => old.add(1));
        });
      });
    }
    TrainingBatch.at(batch).write({ weight: weight.get(), count: count.get() });
    log.header(workspace).write({ end: 0 });
    return [int(0)];
  });
}
