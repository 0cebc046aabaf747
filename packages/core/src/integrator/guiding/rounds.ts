/** Traces one round of training paths, and reads what they found in order. */
import { WORD } from "@rayfarm/jit";
import { BATCH_SAMPLES } from "../../film/pixel.js";
import { Arena, type Heap } from "../../runtime/heap.js";
import type { Kernel } from "../../runtime/job.js";
import type { Pool } from "../../runtime/pool.js";
import { STRIDE, WEIGHT } from "./fit.js";
import {
  SAMPLES_OFFSET,
  TRAINING_PIXELS,
  TrainingBatch,
  trainingBatchBytes,
  TrainingJob,
  TrainingPixel,
} from "./layout.js";
import type { PathStatistics } from "./payoff.js";

/** So many batches are traced at a time, which bounds their memory. */
const BATCHES_AT_ONCE = 256;

/** A pixel's noise is measured against its own luminance, but at least this share of the picture's. */
const DARK_SHARE = 0.3;

type PixelField = keyof typeof TrainingPixel.fields;

export interface Round extends PathStatistics {
  /** The mean over the picture. */
  luminance: number;
  /** Of the samples of one batch, kept or not. */
  weightPerBatch: number;
  samples: Float32Array[];
}

export interface RoundRequest {
  kernel: Kernel;
  /** Whether it is the guided kernel. */
  keepsSamples: boolean;
  /** Of batches. */
  first: number;
  count: number;
  luminance: number;
  threshold: number;
  visitShare: number;
}

export async function traceRound(
  heap: Heap,
  pool: Pool,
  { kernel, keepsSamples, first, count, ...job }: RoundRequest,
): Promise<Round> {
  const pixels = new Float32Array((count * TRAINING_PIXELS * TrainingPixel.size) / WORD);
  const samples: Float32Array[] = [];
  let [weight, rays] = [0, 0];
  const batchBytes = trainingBatchBytes(keepsSamples);
  const arena = new Arena(heap);
  try {
    const address = arena.allocate(TrainingJob.size);
    const batches = arena.allocate(Math.min(count, BATCHES_AT_ONCE) * batchBytes);
    for (let done = 0; done < count; done += BATCHES_AT_ONCE) {
      const size = Math.min(BATCHES_AT_ONCE, count - done);
      TrainingJob.write(heap, address, { ...job, first: first + done, batches });
      await pool.run(kernel, "train", address, size);
      for (let index = 0; index < size; index++) {
        const batch = batches + index * batchBytes;
        const start = (batch + SAMPLES_OFFSET) / WORD;
        weight += TrainingBatch.read(heap, batch, "weight");
        rays += TrainingBatch.read(heap, batch, "rays");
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

  const meanOverPixels = (of: (field: (name: PixelField) => number) => number): number => {
    let [sum, at] = [0, 0];
    const field = (name: PixelField): number => pixels[at + TrainingPixel.offsets[name] / WORD];
    for (; at < pixels.length; at += TrainingPixel.size / WORD) sum += of(field);
    return sum / (count * TRAINING_PIXELS);
  };
  // Lamps that the camera sees would swamp the mean, so each pixel counts for at most ten times that.
  const plainMean = meanOverPixels((field) => field("mean"));
  const luminance = meanOverPixels((field) =>
    Math.min(field("mean"), Math.max(10 * plainMean, field("mean") - field("trimmedMean"))),
  );
  const dark = DARK_SHARE * luminance;
  const relative = (variance: PixelField, mean: PixelField): number =>
    luminance > 0 ? meanOverPixels((field) => field(variance) / (field(mean) * field(mean) + dark * dark)) : 0;
  return {
    // A firefly must not hide itself by raising the mean. The edge of a lamp may, since stratified samples resolve it.
    directVariance: relative("directVariance", "mean"),
    indirectVariance: relative("indirectVariance", "trimmedMean"),
    rays: rays / (count * TRAINING_PIXELS * BATCH_SAMPLES),
    luminance,
    weightPerBatch: weight / count,
    samples,
  };
}

/** Joins the visits among the samples. */
export function visitsAmong(parts: readonly Float32Array[]): Float32Array {
  const visits = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const samples of parts) {
    for (let at = 0; at < samples.length; at += STRIDE) {
      if (samples[at + WEIGHT] >= 0) continue;
      for (let word = 0; word < STRIDE; word++) visits[end++] = samples[at + word] * (word === WEIGHT ? -1 : 1);
    }
  }
  return visits.subarray(0, end);
}

/** Joins the samples, with systematic resampling of those that weigh less than `threshold`. */
export function thinned(parts: readonly Float32Array[], threshold: number): Float32Array {
  const kept = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let [end, owed] = [0, threshold / 2];
  for (const samples of parts) {
    for (let at = 0; at < samples.length; at += STRIDE) {
      const weight = samples[at + WEIGHT];
      if (weight <= 0) continue;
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
