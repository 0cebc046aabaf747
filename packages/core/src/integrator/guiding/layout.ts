/** How a guiding field, and the samples that it is fitted to, lie in the shared memory. */
import { struct } from "@rayfarm/jit";

/** A field starts with a tree's root for each of these, by the axis that a surface's normal is nearest to. */
export const FACINGS = 6;

export const LOBES = 8;

/** A node of a k-d tree. Its children lie side by side. In a leaf, `axis` is `LEAF`, and `next` a `Region` or 0. */
export const FieldNode = struct({ split: "float", axis: "int", next: "int" });
export const LEAF = 3;

/** Its `FieldLobe`s follow, and then their `FieldShapes`. */
export const Region = struct({
  center: "vec3",
  /** The mean luminance of the light that BSDF samples find there. */
  radiance: "float",
  /** How much of that light is taken to be spread as those samples are. The rest comes from the lobes. */
  bsdfShare: "float",
});

/** At `center` + x it points along `axis` − `parallax` · x: toward a point at the distance 1 / `parallax`. */
export const FieldLobe = struct({ axis: "vec3", parallax: "float" });

/** Of two lobes. */
export const FieldShapes = struct({ sharpness0: "float", weight0: "float", sharpness1: "float", weight1: "float" });

export const SHAPES_OFFSET = Region.size + LOBES * FieldLobe.size;
export const REGION_BYTES = SHAPES_OFFSET + (LOBES / 2) * FieldShapes.size;

/** A ray that left a vertex. */
export const TrainingSample = struct({
  position: "vec3",
  /**
   * What its light added to the picture. Negative for a visit, which is kept whether or not it found light: then it is
   * its throughput over that with which the path came to the vertex.
   */
  weight: "float",
  direction: "vec3",
  facing: "float",
  bsdfPdf: "float",
  /** The luminance that it found. */
  radiance: "float",
  /** One over its length. */
  nearness: "float",
});

/** Of one pixel's training paths: their mean luminance with and without the brightest, and the variances of its two parts. */
export const TrainingPixel = struct({
  mean: "float",
  trimmedMean: "float",
  directVariance: "float",
  indirectVariance: "float",
});
export const TRAINING_PIXELS = 64;

/** What one batch of training paths found. Its pixels follow, and then up to `BATCH_CAPACITY` samples. */
export const TrainingBatch = struct({
  count: "int",
  /** Of all samples, kept or not. */
  weight: "float",
  /** Those that its paths followed, without shadow rays. */
  rays: "int",
});
export const SAMPLES_OFFSET = TrainingBatch.size + TRAINING_PIXELS * TrainingPixel.size;
export const BATCH_CAPACITY = 2048;

/** The trial keeps no samples. */
export const trainingBatchBytes = (keepsSamples: boolean): number =>
  SAMPLES_OFFSET + (keepsSamples ? BATCH_CAPACITY * TrainingSample.size : 0);

export const TrainingJob = struct({
  /** The number of its first batch, which chooses the pixels. */
  first: "int",
  batches: "int",
  /** About the picture's mean luminance. */
  luminance: "float",
  /** Lighter samples are kept by chance, and then weigh this much. */
  threshold: "float",
  /** The share of rays that are kept as visits. */
  visitShare: "float",
});

/** Samples from each of these on use a field of their own. */
export const STAGE_STARTS = [0, 1, 4, 16, 64, 256] as const;
