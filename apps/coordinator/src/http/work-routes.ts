import { open } from "node:fs/promises";
import { channelsOf } from "@rayfarm/core/tile";
import { hashSchema, jobSpecSchema } from "@rayfarm/protocol";
import { failureSchema, setupResultSchema, heartbeatSchema, joinReplySchema } from "@rayfarm/protocol/worker";
import { joinRequestSchema, heartbeatReplySchema, placeQuerySchema } from "@rayfarm/protocol/worker";
import {
  frameKeyReplySchema,
  frameKeySchema,
  MOST_METADATA_BYTES,
  MOST_SUMS_BYTES,
  sumsQuerySchema,
} from "@rayfarm/protocol/worker";
import { uploadQuerySchema, startReplySchema } from "@rayfarm/protocol/worker";
import { encodeSums } from "@rayfarm/render/sums";
import * as z from "zod";
import { checkVersion, redisForWorker } from "../workers/admission.js";
import type { Farm } from "../farm.js";
import { LARGEST_FIXED_BUCKET } from "../jobs/job-work.js";
import type { CoordinatorOptions } from "../options.js";
import { HttpError } from "../http-error.js";
import { answers, answersWith, BINARY, bufferOf, NO_ANSWER, type Api } from "./api.js";

const MOST_BUCKET_PIXELS = LARGEST_FIXED_BUCKET * LARGEST_FIXED_BUCKET;
/** A bucket to denoise, and its margin. */
const MOST_NOISY_PIXELS = 2 * MOST_BUCKET_PIXELS;
const MOST_BUCKET_BYTES = MOST_BUCKET_PIXELS * channelsOf({ passes: true, denoise: true }).length * 4 + MOST_SUMS_BYTES;

const tags = ["work"];
const params = z.object({ worker: z.string() });
const taskParams = params.extend({ task: z.string() });
const jobParams = params.extend({ job: z.string() });

/** What workers call, with their own token. */
export function workRoutes(api: Api, farm: Farm, options: CoordinatorOptions): void {
  const { store, jobs, registry, queue, dispatcher, failures, results, admission, pictures, reuse, disk } = farm;
  api.addContentTypeParser(BINARY, { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  api.post(
    "/work",
    {
      preValidation: async ({ body }) => checkVersion(body),
      schema: { tags, summary: "Join the farm", body: joinRequestSchema, response: answers(joinReplySchema) },
    },
    async ({ body, hostname }) => {
      await admission.check(body);
      dispatcher.adopt(registry.join(body), body.tasks);
      const redis = redisForWorker(options.workerRedis ?? options.redis, hostname);
      return { redis, queue: queue.bull.name, leaseMs: registry.leaseMs };
    },
  );

  api.post(
    "/work/:worker/heartbeat",
    {
      schema: {
        tags,
        summary: "Wait for news",
        params,
        body: heartbeatSchema,
        response: answers(heartbeatReplySchema),
      },
    },
    ({ params, body }, { raw }) => {
      const worker = registry.present(params.worker);
      raw.once("close", () => {
        if (!raw.writableEnded) registry.noteHangUp(worker);
      });
      dispatcher.compare(worker, body);
      return registry.poll(worker, body);
    },
  );

  api.post(
    "/work/:worker/leave",
    { schema: { tags, summary: "Leave the farm", params, response: NO_ANSWER } },
    ({ params }, reply) => {
      registry.leave(registry.present(params.worker));
      reply.code(204).send();
    },
  );

  const decision = answers(startReplySchema);
  api.post(
    "/work/:worker/tasks/:task/start",
    { schema: { tags, summary: "Ask to start a task taken from the queue", params: taskParams, response: decision } },
    async ({ params }) => reuse.askForKey(await dispatcher.answer(registry.present(params.worker), params.task)),
  );

  api.post(
    "/work/:worker/tasks/:task/failure",
    {
      schema: {
        tags,
        summary: "Report that a task failed",
        params: taskParams,
        body: failureSchema,
        response: NO_ANSWER,
      },
    },
    ({ params, body }, reply) => {
      failures.reported(registry.present(params.worker), params.task, body);
      reply.code(204).send();
    },
  );

  api.get(
    "/work/:worker/jobs/:job",
    { schema: { tags, summary: "Get a job's scene", params: jobParams, response: answers(jobSpecSchema) } },
    ({ params }) => {
      registry.present(params.worker);
      return store.jobs.spec(jobs.find(params.job).record.serial);
    },
  );

  api.get(
    "/work/:worker/assets/:hash",
    {
      schema: {
        tags,
        summary: "Download a file",
        params: params.extend({ hash: hashSchema }),
        response: answersWith("The file.", BINARY),
      },
    },
    async ({ params }, reply) => {
      registry.present(params.worker);
      const [missing] = await store.assets.missing([params.hash]);
      if (missing) throw new HttpError(404, `There is no file with the hash ${missing}.`);
      const file = await open(store.assets.path(params.hash));
      reply.type(BINARY).header("content-length", (await file.stat()).size);
      return reply.send(file.createReadStream({ highWaterMark: 1 << 20 }));
    },
  );

  api.post(
    "/work/:worker/jobs/:job/setup",
    {
      bodyLimit: 4 << 20,
      schema: {
        tags,
        summary: "Report a setup task's result",
        params: jobParams,
        body: setupResultSchema,
        response: NO_ANSWER,
      },
    },
    async ({ params, body }, reply) => {
      await results.setup(registry.present(params.worker), jobs.find(params.job), body);
      reply.code(204);
    },
  );

  api.post(
    "/work/:worker/jobs/:job/keys",
    {
      bodyLimit: MOST_METADATA_BYTES,
      schema: {
        tags,
        summary: "Report a frame's key, and learn what the farm has of it",
        params: jobParams,
        body: frameKeySchema,
        response: answers(frameKeyReplySchema),
      },
    },
    async ({ params, body }) => {
      const [worker, job] = [registry.present(params.worker), jobs.find(params.job)];
      const found = await reuse.identify(job, body);
      if (found.isDone) results.frameFound(worker, job, body.frame);
      return found;
    },
  );

  api.get(
    "/work/:worker/jobs/:job/sums",
    {
      schema: {
        tags,
        summary: "Get sums to go on from",
        params: jobParams,
        querystring: sumsQuerySchema,
        response: answersWith("As an upload holds them.", BINARY),
      },
    },
    async ({ params, query: { key, ...rect } }, reply) => {
      registry.present(params.worker);
      if (rect.width * rect.height > MOST_BUCKET_PIXELS) throw new HttpError(400, "That rectangle is too large.");
      const samples = jobs.find(params.job).record.settings?.render.samples ?? 0;
      return reply.type(BINARY).send(Buffer.concat(encodeSums(await disk.sums.read(key, rect, samples))));
    },
  );

  api.put(
    "/work/:worker/jobs/:job/buckets",
    {
      bodyLimit: MOST_BUCKET_BYTES,
      schema: {
        tags,
        summary: "Store a bucket's 32-bit floats, and any sums",
        consumes: [BINARY],
        params: jobParams,
        querystring: uploadQuerySchema,
        response: NO_ANSWER,
      },
    },
    async ({ params, query, body }, reply) => {
      const { x, y, width, height, ...facts } = query;
      if (!(body instanceof Uint8Array)) throw new HttpError(415, `Send the pixels as ${BINARY}.`);
      const upload = { ...facts, rect: { x, y, width, height }, body };
      await results.bucket(registry.present(params.worker), jobs.find(params.job), upload);
      reply.code(204);
    },
  );

  api.get(
    "/work/:worker/jobs/:job/noisy",
    {
      schema: {
        tags,
        summary: "Get traced pixels to denoise",
        params: jobParams,
        querystring: placeQuerySchema,
        response: answersWith("32-bit floats.", BINARY),
      },
    },
    async ({ params, query: { frame, ...rect } }, reply) => {
      registry.present(params.worker);
      if (rect.width * rect.height > MOST_NOISY_PIXELS) throw new HttpError(400, "That rectangle is too large.");
      return reply.type(BINARY).send(bufferOf(await pictures.noisy(jobs.find(params.job), frame, rect)));
    },
  );
}
