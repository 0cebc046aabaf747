import { printable } from "@rayfarm/scene/error";
import { LIMITS, outputSettingsSchema, overridesSchema, renderSettingsSchema } from "@rayfarm/scene/settings";
import * as z from "zod";
import { JOB_STATES, PRIORITY } from "./states.js";

export const MOST_FILES = 50_000;

export const hashSchema = z
  .string()
  .regex(/^[0-9a-f]{64}$/)
  .describe("SHA-256, in lower-case hex.");

export const timeSchema = z.number().describe("Milliseconds since 1970.");
export const frameNumberSchema = z.int().min(0).max(LIMITS.frameNumber);
export const prioritySchema = z.int().min(PRIORITY.least).max(PRIORITY.most).describe("Higher goes first.");

/** Shown to people, so it holds nothing that a terminal would obey, and loses any bidirectional controls. */
export const labelSchema = z
  .string()
  .max(255)
  .regex(/^\P{Cc}*$/u, "Expected text without control characters")
  .overwrite(printable)
  .min(1);

export const rectSchema = z
  .strictObject({
    x: z.int().min(0).max(LIMITS.pictureSide),
    y: z.int().min(0).max(LIMITS.pictureSide),
    width: z.int().min(1).max(LIMITS.pictureSide),
    height: z.int().min(1).max(LIMITS.pictureSide),
  })
  .describe("Pixels, from the whole picture's top left.");
export type Rect = z.infer<typeof rectSchema>;

const fileNameSchema = z.string().min(1).max(4096).describe("A key that the scene knows a file by; never a path.");

/** All that a job's pictures depend on. */
export const jobSpecSchema = z.strictObject({
  entry: fileNameSchema.describe("The name of the scene file or bare model among `files`."),
  files: z
    .array(z.strictObject({ name: fileNameSchema, hash: hashSchema }))
    .min(1)
    .max(MOST_FILES),
  overrides: z.optional(overridesSchema),
  frames: z.array(frameNumberSchema).min(1).max(LIMITS.frameCount).optional().describe("Absent: the scene's own."),
  region: rectSchema.optional().describe("Renders this crop only."),
});
export type JobSpec = z.infer<typeof jobSpecSchema>;

export const jobRequestSchema = jobSpecSchema.extend({
  name: labelSchema.optional().describe("Absent: the entry's name."),
  priority: prioritySchema.optional(),
  bucket: z.int().min(1).max(LIMITS.pictureSide).optional().describe("A bucket's side. Absent: sized by cost."),
  keepSeconds: z.number().min(1).max(1e10).optional().describe("Removes the job this long after it has ended."),
  notify: z
    .string()
    .max(2000)
    .optional()
    .describe("A URL to post the job to when it ends. The operator must allow it."),
});
export type JobRequest = z.infer<typeof jobRequestSchema>;

/** The scene's settings with every default filled in, as found by the first worker to open it. */
export const jobSettingsSchema = z.object({
  render: renderSettingsSchema,
  output: outputSettingsSchema,
  fps: z.number().positive(),
  area: rectSchema.describe("What the pictures show: the region, or else the whole frame."),
  warnings: z.array(z.string().max(2000)).max(100),
});
export type JobSettings = z.infer<typeof jobSettingsSchema>;

export const stepKindSchema = z.enum(["open", "meter", "trace", "denoise"]);

export const moreSamplesSchema = z.strictObject({ samples: renderSettingsSchema.shape.samples });

export const jobSchema = z.object({
  id: z.string().describe("The same scene and settings always get the same id."),
  name: z.string(),
  owner: z.string().nullable().describe("The user who submitted it; null for the farm's own token."),
  state: z.enum(JOB_STATES),
  step: stepKindSchema.nullable().describe("What most of its workers are doing; null while none is on it."),
  steps: z.array(z.object({ kind: stepKindSchema, progress: z.number() })).describe("Empty once it has ended."),
  progress: z.number().min(0).max(1),
  priority: prioritySchema,
  waiting: z.string().nullable().describe("Why no worker is on it, in plain words."),
  error: z.string().nullable().describe("Why it failed."),
  canRetry: z.boolean().describe("It was cancelled, or failed for a reason other than a fault in its scene."),
  warnings: z.array(z.string()).describe("The scene's, then any of black pictures or lack of room."),
  settings: jobSettingsSchema.nullable().describe("Null until a worker has opened the scene."),
  passes: z.array(z.string()).describe("Those that `live` can show."),
  frameCount: z.int().describe("0 until it is known."),
  framesDone: z.int(),
  failedFrames: z.array(frameNumberSchema).describe("The job fails for these once the others are done."),
  coverFrame: frameNumberSchema.nullable().describe("The frame to show: the first unfinished one, or else the first."),
  revision: z.int().describe("Changes whenever its pictures do."),
  workers: z.int().describe("How many are on it."),
  samplesPerSecond: z.number(),
  secondsLeft: z.number().nullable(),
  workerSeconds: z.number().describe("The time that its stored buckets took."),
  samplesTraced: z.number().describe("The camera samples traced for it, without those that the farm had already."),
  bytes: z.number().describe("Of its frames on the coordinator's disk."),
  removeAt: timeSchema.nullable().describe("When it is removed, if that was asked for and it has ended."),
  createdAt: timeSchema,
  startedAt: timeSchema.nullable(),
  endedAt: timeSchema.nullable(),
});
export type Job = z.infer<typeof jobSchema>;

export const jobQuerySchema = z.strictObject({
  state: z.enum(JOB_STATES).optional(),
  search: z.string().max(255).optional().describe("Part of a name, the start of an id, or an owner."),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export type JobQuery = Partial<z.infer<typeof jobQuerySchema>>;

export const jobPageSchema = z.object({
  jobs: z.array(jobSchema).describe("Those not ended, by priority and then oldest first; then the latest to end."),
  total: z.int().describe("How many match."),
  counts: z.record(z.enum(JOB_STATES), z.int()).describe("How many of each state match the search."),
});
export type JobPage = z.infer<typeof jobPageSchema>;

export const frameListSchema = z.object({
  all: z.array(frameNumberSchema).describe("Empty until it is known."),
  started: z.array(frameNumberSchema).describe("Begun, and not done."),
  done: z.array(frameNumberSchema).describe("Ready to download."),
});
export type FrameList = z.infer<typeof frameListSchema>;

export const frameBlanknessSchema = z.object({
  blankness: z.enum(["empty", "black"]).nullable().describe("Null if the picture shows something."),
});
export type FrameBlankness = z.infer<typeof frameBlanknessSchema>;

export const pictureQuerySchema = z.strictObject({
  format: z.enum(["png", "exr", "jpeg", "webp"]).default("png"),
  quality: z.coerce.number().pipe(z.int().min(1).max(100)).optional().describe("For JPEG and WebP. Default: 90."),
  half: z.stringbool().default(false).describe("For EXR: 16-bit floats."),
  bitDepth: z.coerce
    .number()
    .pipe(z.literal([8, 16]))
    .default(8)
    .describe("For PNG."),
});
export type PictureQuery = Partial<z.infer<typeof pictureQuerySchema>>;

export const assetSchema = z.strictObject({ hash: hashSchema, bytes: z.int().min(0) });
export type Asset = z.infer<typeof assetSchema>;
