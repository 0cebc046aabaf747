import { LIMITS } from "@rayfarm/scene/settings";
import * as z from "zod";
import { frameNumberSchema, hashSchema, jobSettingsSchema, labelSchema, rectSchema } from "../job.js";

const idSchema = z.string().regex(/^[\w-]{1,100}$/);

export const bucketTaskSchema = z.strictObject({
  id: idSchema,
  job: idSchema,
  kind: z.enum(["trace", "denoise"]),
  frame: frameNumberSchema,
  rect: rectSchema,
  wantsKey: z.boolean().optional().describe("The farm has not been told the key of this frame."),
});
export type BucketTask = z.infer<typeof bucketTaskSchema>;

/** Done once for a job: `open` finds its settings, `meter` its exposure, and `preview` a coarse picture. */
export const setupTaskSchema = z.strictObject({
  id: idSchema,
  job: idSchema,
  kind: z.enum(["open", "meter", "preview"]),
});
export type SetupTask = z.infer<typeof setupTaskSchema>;

/** The data of a BullMQ job, whose id is the task's. Its lock is the lease on the task. */
export const taskSchema = z.discriminatedUnion("kind", [bucketTaskSchema, setupTaskSchema]);
export type Task = z.infer<typeof taskSchema>;

/** How many jobs of one priority share the farm at a time. A worker can keep this many scenes loaded, and one more. */
export const MOST_ACTIVE_JOBS = 4;

/** BullMQ gives up on a task that has crashed the tracer this often. */
export const MOST_ATTEMPTS = 6;

/** Either side takes the other to be gone after this many leases without a word. */
export const SILENT_LEASES = 3;

const MOST_HELD = 64;

export const joinRequestSchema = z.object({
  id: idSchema,
  name: labelSchema,
  version: labelSchema,
  proof: hashSchema.describe("Of a tiny fixed render."),
  threads: z.int().min(1).max(4096),
  memoryBytes: z.number().positive(),
  tasks: z.array(taskSchema).max(MOST_HELD).describe("What it was doing when the coordinator went away."),
});
export type JoinRequest = z.infer<typeof joinRequestSchema>;

export const joinReplySchema = z.object({
  redis: z.string(),
  queue: z.string(),
  leaseMs: z.number().describe("The duration of a task's lock."),
});
export type JoinReply = z.infer<typeof joinReplySchema>;

export const heartbeatSchema = z.strictObject({
  tasks: z.array(idSchema).max(MOST_HELD),
  jobs: z.array(idSchema).max(MOST_HELD).describe("Those whose scenes it has loaded."),
  mode: z.enum(["work", "set-aside", "draining"]).describe("The mode that it was last given."),
  problem: z.string().max(1000).optional().describe("What keeps it from taking tasks."),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

/** The answer to a heartbeat, which the coordinator holds back until it has news or the next one is due. */
export const heartbeatReplySchema = z.object({
  abort: z.array(idSchema),
  unload: z.array(idSchema),
  mode: heartbeatSchema.shape.mode,
});
export type HeartbeatReply = z.infer<typeof heartbeatReplySchema>;

/** `skip`: nobody needs it any more. `return`: it goes back in the queue for another worker. */
export const startReplySchema = z.object({
  decision: z.enum(["run", "skip", "return"]),
  task: taskSchema
    .optional()
    .describe("What to run. A bucket may differ from the queued one, to spare loading a frame."),
});
export type StartReply = z.infer<typeof startReplySchema>;

const matrixSchema = z.array(z.number()).length(16);
const namesSchema = z.array(z.string());

/** What the header of a frame's EXR says of its content. */
const metadataSchema = z.strictObject({
  projection: z.enum(["perspective", "orthographic", "equirectangular", "fisheye"]),
  worldToCamera: matrixSchema,
  worldToNdc: matrixSchema.optional(),
  names: z.strictObject({ object: namesSchema, material: namesSchema, asset: namesSchema }).optional(),
});

/** Enough for Cryptomatte's names of a million objects. */
export const MOST_METADATA_BYTES = 128 << 20;

/** A worker says what a frame holds before it loads it. */
export const frameKeySchema = z.strictObject({
  frame: frameNumberSchema,
  key: hashSchema,
  metadata: metadataSchema.optional(),
});
export type FrameKey = z.infer<typeof frameKeySchema>;

export const frameKeyReplySchema = z.object({
  isDone: z.boolean().describe("The farm has this picture already."),
  hasSums: z.boolean().describe("Buckets should ask for sums to go on from."),
  wantsSums: z.boolean(),
});
export type FrameKeyReply = z.infer<typeof frameKeyReplySchema>;

/** A bucket's sums are not sent if they are larger. */
export const MOST_SUMS_BYTES = 128 << 20;

/** The longest side of a coarse preview. */
export const PREVIEW_SIZE = 128;
export const PREVIEW_SAMPLES = 4;

export const setupResultSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("open"),
    settings: jobSettingsSchema,
    frames: z.array(frameNumberSchema).min(1).max(LIMITS.frameCount),
  }),
  z.strictObject({ kind: z.literal("meter"), exposure: z.number() }),
  z.strictObject({
    kind: z.literal("preview"),
    width: z.int().min(1).max(PREVIEW_SIZE),
    height: z.int().min(1).max(PREVIEW_SIZE),
    pixels: z.base64().describe("The whole first frame, as linear RGBA in 32-bit floats."),
  }),
]);
export type SetupResult = z.infer<typeof setupResultSchema>;

export const failureSchema = z.strictObject({
  /** `scene` fails the frame or the job, and `worker` counts against the machine. A `crash` may be the fault of either. */
  blame: z.enum(["scene", "worker", "crash", "memory"]),
  neededBytes: z.number().optional().describe("With `memory`: what the scene needs, which this worker has not."),
  message: z.string().max(10_000),
});
export type Failure = z.infer<typeof failureSchema>;

const whole = z.coerce.number().int();

/** Names a rectangle of a frame in a query. */
export const placeQuerySchema = z.strictObject({
  frame: whole,
  x: whole.min(0),
  y: whole.min(0),
  width: whole.min(1),
  height: whole.min(1),
});

/** Says all about an upload, so that it can be stored whatever the coordinator has forgotten. */
export const uploadQuerySchema = placeQuerySchema.extend({
  task: idSchema,
  kind: bucketTaskSchema.shape.kind,
  ms: z.coerce.number().min(0).max(1e12),
  loadMs: z.coerce.number().min(0).max(1e12).default(0).describe("If the frame was loaded for this bucket."),
  samples: whole.min(0).default(0).describe("The camera samples that were traced for it."),
  key: hashSchema.optional().describe("The frame's, if sums follow the pixels."),
  sumsBytes: whole.min(0).default(0),
  hash: hashSchema,
});

export const sumsQuerySchema = placeQuerySchema.omit({ frame: true }).extend({ key: hashSchema });
