import { frameListSchema, JOB_ACTIONS, jobPageSchema, jobQuerySchema, jobRequestSchema } from "@rayfarm/protocol";
import { jobSchema, liveQuerySchema, pictureQuerySchema, prioritySchema } from "@rayfarm/protocol";
import { frameBlanknessSchema, moreSamplesSchema, thumbnailQuerySchema, type JobAction } from "@rayfarm/protocol";
import { pictureFileName } from "@rayfarm/protocol/client";
import type { FastifyRequest } from "fastify";
import * as z from "zod";
import type { Farm } from "../farm.js";
import type { FarmJob } from "../jobs/farm-job.js";
import { answers, answersWith, BINARY, bufferOf, type Api } from "./api.js";
import type { Auth } from "./auth.js";

const tags = ["jobs"];
const params = z.object({ job: z.string().describe("Its id, or the start of it.") });
const frameParams = params.extend({ frame: z.coerce.number().int() });

const SUMMARIES: Record<JobAction, string> = {
  pause: "Take a job off the workers, keeping its finished buckets",
  resume: "Go on with a paused job",
  cancel: "End a job, keeping its finished buckets",
  retry: "Go on with a failed or cancelled job",
};

const PICTURE_TYPES = { png: "image/png", exr: "image/x-exr", jpeg: "image/jpeg", webp: "image/webp" };

export function jobRoutes(api: Api, { store, jobs, views, pictures, notifier }: Farm, auth: Auth): void {
  const response = answers(jobSchema);
  const ownJob = (request: FastifyRequest<{ Params: { job: string } }>): FarmJob => {
    const job = jobs.find(request.params.job);
    auth.requireOwner(request, job.record);
    return job;
  };

  api.get(
    "/jobs",
    { schema: { tags, summary: "List jobs", querystring: jobQuerySchema, response: answers(jobPageSchema) } },
    ({ query }) => views.page(query),
  );

  api.post(
    "/jobs",
    {
      bodyLimit: 32 << 20,
      schema: { tags, summary: "Submit a job, or attach to the same one", body: jobRequestSchema, response },
    },
    async (request) => {
      if (request.body.notify !== undefined) notifier.check(request.body.notify);
      return views.job(await jobs.submit(request.body, auth.userOf(request)));
    },
  );

  api.post(
    "/jobs/:job/samples",
    { schema: { tags, summary: "Submit a job again with more samples", params, body: moreSamplesSchema, response } },
    async (request) => {
      const { serial, name, priority, bucket, keepSeconds } = jobs.find(request.params.job).record;
      const spec = store.jobs.spec(serial);
      const overrides = { ...spec.overrides, ...request.body };
      // The schema puts the keys in the order that a job's id rests on.
      const again = jobRequestSchema.parse({ ...spec, overrides, name, priority, bucket, keepSeconds });
      return views.job(await jobs.submit(again, auth.userOf(request)));
    },
  );

  api.get("/jobs/:job", { schema: { tags, summary: "Get a job", params, response } }, ({ params }) =>
    views.job(jobs.find(params.job)),
  );

  api.delete(
    "/jobs/:job",
    { schema: { tags, summary: "Stop a job and free its disk", params, response } },
    async (request) => {
      const job = ownJob(request);
      await jobs.remove(job);
      return views.job(job);
    },
  );

  for (const action of JOB_ACTIONS) {
    const schema = { tags, summary: SUMMARIES[action], params, response };
    api.post(`/jobs/:job/${action}`, { schema }, async (request) => {
      const job = ownJob(request);
      await jobs.act(job, action);
      return views.job(job);
    });
  }

  const priorityBody = z.strictObject({ priority: prioritySchema });
  api.put(
    "/jobs/:job/priority",
    { schema: { tags, summary: "Set a job's priority", params, body: priorityBody, response } },
    async (request) => {
      const job = ownJob(request);
      await jobs.setPriority(job, request.body.priority);
      return views.job(job);
    },
  );

  api.get(
    "/jobs/:job/frames",
    { schema: { tags, summary: "List a job's frames", params, response: answers(frameListSchema) } },
    ({ params }) => views.frames(jobs.find(params.job)),
  );

  api.get(
    "/jobs/:job/frames/:frame/picture",
    {
      schema: {
        tags,
        summary: "Download a finished frame",
        params: frameParams,
        querystring: pictureQuerySchema,
        response: answersWith("The same bytes as a local render's.", ...Object.values(PICTURE_TYPES)),
      },
    },
    async ({ params, query }, reply) => {
      const job = jobs.find(params.job);
      const { stream, bytes } = await pictures.download(job, params.frame, query);
      reply.header("content-disposition", attachment(pictureFileName(job.record, params.frame, query.format)));
      return reply.type(PICTURE_TYPES[query.format]).header("content-length", bytes).send(stream);
    },
  );

  api.get(
    "/jobs/:job/frames/:frame/blankness",
    {
      schema: {
        tags,
        summary: "See whether a finished frame is black or empty",
        params: frameParams,
        response: answers(frameBlanknessSchema),
      },
    },
    async ({ params }) => ({ blankness: (await pictures.blankness(jobs.find(params.job), params.frame)) ?? null }),
  );

  api.get(
    "/jobs/:job/frames/:frame/live",
    {
      schema: {
        tags,
        summary: "Get a frame's running buckets, and its newly stored ones with their pixels",
        params: frameParams,
        querystring: liveQuerySchema,
        response: answersWith("A 32-bit length, a JSON header, then each bucket's 8-bit RGBA.", BINARY),
      },
    },
    async ({ params, query }, reply) =>
      reply.type(BINARY).send(bufferOf(await pictures.live(jobs.find(params.job), params.frame, query))),
  );

  api.get(
    "/jobs/:job/thumbnail",
    {
      schema: {
        tags,
        summary: "Get a small picture of a frame as it stands",
        params,
        querystring: thumbnailQuerySchema,
        response: answersWith("Finished buckets over a coarse preview.", PICTURE_TYPES.png),
      },
    },
    async ({ params, query }, reply) => {
      const job = jobs.find(params.job);
      const last = query.finished ? views.frames(job).done.at(-1) : undefined;
      const png = await pictures.thumbnail(job, query.size, query.frame ?? last);
      if (query.revision === String(job.record.revision)) reply.header("cache-control", "private, max-age=86400");
      return reply.type(PICTURE_TYPES.png).send(bufferOf(png));
    },
  );
}

/** RFC 6266. Only letters, digits and a few marks of a job's name get into the header. */
function attachment(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}\p{M} ._-]/gu, "_");
  return `attachment; filename="${plain.replace(/[^ -~]/g, "_")}"; filename*=UTF-8''${encodeURIComponent(plain)}`;
}
