import * as z from "zod";
import { rectSchema } from "./job.js";

export const liveQuerySchema = z.strictObject({
  after: z.coerce.number().int().min(0).default(0).describe("The `cursor` of the answer before."),
  step: z.coerce.number().int().min(1).max(1024).default(1).describe("Shrinks the picture this many times."),
  pixels: z.stringbool().default(true).describe("False leaves every `patch` empty."),
  pass: z.string().max(255).optional().describe("One of the job's `passes`, in place of the picture."),
});
export type LiveQuery = Partial<z.infer<typeof liveQuerySchema>>;

export const thumbnailQuerySchema = z.strictObject({
  size: z.coerce.number().int().min(8).max(2048).default(256).describe("The longest side, at most."),
  frame: z.coerce.number().int().optional().describe("Absent: the job's `coverFrame`."),
  finished: z.stringbool().default(false).describe("Without `frame`: the last finished frame, if there is one."),
  revision: z.string().max(32).optional().describe("Ignored; it gives a changed picture a new address."),
});
export type ThumbnailQuery = { size?: number; frame?: number; finished?: boolean; revision?: number };

const bucketSchema = z.object({
  kind: z.enum(["trace", "denoise"]),
  rect: rectSchema,
  worker: z.string().describe("Its name."),
});

export const liveHeaderSchema = z.object({
  cursor: z.int(),
  more: z.boolean().describe("Further buckets are stored already: ask again at once."),
  done: z.boolean().describe("The frame is finished."),
  range: z
    .tuple([z.number(), z.number()])
    .optional()
    .describe("The ends of the pass's scale. When it changes, earlier buckets are to be asked for again."),
  buckets: z.array(
    bucketSchema.extend({
      ms: z.number().describe("The worker's time on it."),
      threads: z.int(),
      patch: z
        .object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() })
        .describe("Where its pixels go in a picture of the job's `area` that is `step` times smaller, rounded up."),
    }),
  ),
  running: z.array(bucketSchema),
});
export type LiveHeader = z.infer<typeof liveHeaderSchema>;
