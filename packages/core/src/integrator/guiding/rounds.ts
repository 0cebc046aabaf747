/** Traces one round of training paths, and reads what they found in order. */
import { WORD } from "@rayfarm/jit";
import { Arena, type Heap } from "../../runtime/heap.js";
import type { Kernel } from "../../runtime/job.js";
import type { Pool } from "../../runtime/pool.js";
import { STRIDE, WEIGHT } from "./fit.js";
import {
  SAMPLES_OFFSET,
  TRAINING_BATCH_BYTES,
  TRAINING_PIXELS,
  TrainingBatch,
  TrainingJob,
  TrainingPixel,
} from "./layout.js";

/** So many batches are traced at a time, which bounds their memory. */
const BATCHES_AT_ONCE = 256;

/** A pixel's noise is measured against its own luminance, but at least this share of the picture's. */
const DARK_SHARE = 0.3;

export interface Round {
  /** The mean square of one sample's indirect light, relative to its pixel. It is about 1 where that light is even. */
  noise: number;
  /** The mean over the picture. */
  luminance: number;
  /** Of the samples, for each batch. */
  weight: number;
  samples: Float32Array[];
}

export interface RoundRequest {
  kernel: Kernel;
  /** Of batches. */
  first: number;
  count: number;
  luminance: number;
  threshold: number;
}

export async function traceRound(
  heap: Heap,
  pool: Pool,
  { kernel, first, count, ...job }: RoundRequest,
): Promise<Round> {
  const pixels = new Float32Array((count * TRAINING_PIXELS * TrainingPixel.size) / WORD);
  const samples: Float32Array[] = [];
  let weight = 0;
  const arena = new Arena(heap);
  try {
    const address = arena.allocate(TrainingJob.size);
    const batches = arena.allocate(Math.min(count, BATCHES_AT_ONCE) * TRAINING_BATCH_BYTES);
    for (let done = 0; done < count; done += BATCHES_AT_ONCE) {
      const size = Math.min(BATCHES_AT_ONCE, count - done);
      TrainingJob.write(heap, address, { ...job, first: first + done, batches });
      await pool.run(kernel, "train", address, size);
      for (let index = 0; index < size; index++) {
        const batch = batches + index * TRAINING_BATCH_BYTES;
        const start = (batch + SAMPLES_OFFSET) / WORD;
        weight += TrainingBatch.read(heap, batch, "weight");
        pixels.set(
          heap.floats.subarray((batch + TrainingBatch.size) / WORD, start),
          ((done + index) * pixels.length) / count,
        );
        samples.push(heap.floats.slice(start, start + TrainingBatch.read(heap, batch, "count") * STRIDE));
      }
    }
  } finally {
    arena.free();
  }

  const meanOverPixels = (of: (field: (name: keyof typeof TrainingPixel.fields) => number) => number): number => {
    let [sum, at] = [0, 0];
    const field = (name: keyof typeof TrainingPixel.fields): number => pixels[at + TrainingPixel.offsets[name] / WORD];
    for (; at < pixels.length; at += TrainingPixel.size / WORD) sum += of(field);
    return sum / (count * TRAINING_PIXELS);
  };
  // Lamps that the camera sees would swamp the mean, so each pixel counts for at most ten times that.
  const plainMean = meanOverPixels((field) => field("mean"));
  const luminance = meanOverPixels((field) =>
    Math.min(field("mean"), Math.max(10 * plainMean, field("mean") - field("trimmedMean"))),
  );
  const dark = DARK_SHARE * luminance;
  const noise = meanOverPixels(
    (field) => field("indirectSquare") / (field("trimmedMean") * field("trimmedMean") + dark * dark),
  );
  return { noise: luminance > 0 ? noise : 0, luminance, weight: weight / count, samples };
}

/** Joins the samples, with systematic resampling of those that weigh less than `threshold`. */
export function thinned(parts: readonly Float32Array[], threshold: number): Float32Array {
  const kept = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let [end, owed] = [0, threshold / 2];
  for (const samples of parts) {
    for (let at = 0; at < samples.length; at += STRIDE) {
      const weight = samples[at + WEIGHT];
      if (weight < threshold) {
        if ((owed += weight) < threshold) continue;
        owed -= threshold;
      }
      for (let word = 0; word < STRIDE; word++)
        kept[end++] = word === WEIGHT ? Math.max(weight, threshold) : samples[at + word];
    }
  }
  return kept.subarray(0, end);
}
