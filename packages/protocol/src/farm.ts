import * as z from "zod";
import { frameNumberSchema, jobSchema, rectSchema, timeSchema } from "./job.js";
import { JOB_STATES, WORKER_STATES } from "./states.js";

export const workerSchema = z.object({
  id: z.string().describe("New each time it starts."),
  name: z.string(),
  state: z.enum(WORKER_STATES),
  problem: z.string().nullable().describe("Its latest failure, until it next succeeds."),
  threads: z.int(),
  samplesPerSecond: z.number(),
  bucketsDone: z.int(),
  task: z
    .object({
      kind: z.enum(["open", "meter", "preview", "trace", "denoise"]),
      job: z.string(),
      jobName: z.string(),
      frame: frameNumberSchema.optional(),
      rect: rectSchema.optional(),
      since: timeSchema,
    })
    .nullable(),
  memoryBytes: z.number().describe("What a scene may take on it."),
  restarts: z.int().describe("Under this name, in the last ten minutes."),
  history: z
    .array(z.object({ time: timeSchema, event: z.enum(["joined", "restarted", "left", "lost", "set-aside"]) }))
    .describe("The latest under this name, oldest first."),
  joinedAt: timeSchema,
  lastSeenAt: timeSchema,
});
export type FarmWorker = z.infer<typeof workerSchema>;

export const farmSampleSchema = z.object({
  time: timeSchema,
  samplesPerSecond: z.number(),
  bucketsPerSecond: z.number(),
  queueDepth: z.int().describe("Buckets that wait, sliced or not, at today's bucket sizes."),
  running: z.int().describe("Buckets on workers."),
  workers: z.int(),
});
export type FarmSample = z.infer<typeof farmSampleSchema>;

export const farmStatusSchema = z.object({
  version: z.string(),
  problems: z.array(z.string()).describe("What holds up the whole farm, such as Redis or a full disk."),
  jobs: z.record(z.enum(JOB_STATES), z.int()),
  workers: z.record(z.enum(WORKER_STATES), z.int()),
  threads: z.int(),
  load: farmSampleSchema,
  maxUploadBytes: z.int(),
  disk: z.object({
    usedBytes: z.number().describe("By jobs' frames."),
    sumsBytes: z.number().describe("By sums to go on from, which are dropped when room is short."),
    neededBytes: z.number().describe("An estimate for the rest of the unfinished jobs."),
    freeBytes: z.number(),
    totalBytes: z.number(),
  }),
});
export type FarmStatus = z.infer<typeof farmStatusSchema>;

/** Each is the `data` of an unnamed server-sent event, so `EventSource.onmessage` gets them all. */
export const farmEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("hello"), status: farmStatusSchema }).describe("Starts a stream: fetch afresh."),
  z.object({ type: z.literal("status"), status: farmStatusSchema }).describe("Every two seconds."),
  z.object({ type: z.literal("jobs"), changed: z.array(jobSchema), removed: z.array(z.string()) }),
  z.object({ type: z.literal("workers"), changed: z.array(workerSchema), removed: z.array(z.string()) }),
]);
export type FarmEvent = z.infer<typeof farmEventSchema>;

export const eventQuerySchema = z.strictObject({
  job: z.string().max(64).optional().describe("Only this job's changes, starting with its present state."),
  workers: z.stringbool().default(false).describe("Adds the `workers` events."),
});
export type EventQuery = Partial<z.infer<typeof eventQuerySchema>>;

export const userNameSchema = z
  .string()
  .normalize()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}._@-]{0,63}$/u, "A name is up to 64 letters, digits and . _ @ -");

export const userSchema = z.object({ name: z.string(), createdAt: timeSchema });
export type User = z.infer<typeof userSchema>;

export const errorSchema = z.object({ error: z.string().describe("What went wrong, in plain words.") });
