import { open } from "node:fs/promises";
import { channelsOf } from "@rayfarm/core/tile";
import { hashSchema, jobSpecSchema } from "@rayfarm/protocol";
import { failureSchema, findingSchema, heartbeatSchema, joinReplySchema } from "@rayfarm/protocol/worker";
import { joinRequestSchema, ordersSchema, placeQuerySchema } from "@rayfarm/protocol/worker";
import { uploadQuerySchema, verdictSchema } from "@rayfarm/protocol/worker";
import * as z from "zod";
import { checkVersion, redisForWorker } from "../dispatch/admission.js";
import type { Farm } from "../farm.js";
import { LARGEST_FIXED_BUCKET } from "../jobs/job-work.js";
import type { CoordinatorOptions } from "../options.js";
import { Refusal } from "../refusal.js";
import { answers, answersWith, BINARY, bufferOf, NO_ANSWER, type Api } from "./api.js";

const MOST_BUCKET_PIXELS = LARGEST_FIXED_BUCKET * LARGEST_FIXED_BUCKET;
const MOST_BUCKET_BYTES = MOST_BUCKET_PIXELS * channelsOf({ passes: true, denoise: true }).length * 4;

const tags = ["work"];
const params = z.object({ worker: z.string() });
const taskParams = params.extend({ task: z.string() });
const jobParams = params.extend({ job: z.string() });

/** What workers call, with their own token. */
export function workRoutes(api: Api, farm: Farm, options: CoordinatorOptions): void {
  const { store, jobs, roster, queue, dispatcher, results, admission, pictures } = farm;
  api.addContentTypeParser(BINARY, { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  api.post(
    "/work",
    {
      preValidation: async ({ body }) => checkVersion(body),
      schema: { tags, summary: "Join the farm", body: joinRequestSchema, response: answers(joinReplySchema) },
    },
    async ({ body, hostname }) => {
      await admission.check(body);
      dispatcher.adopt(roster.join(body), body.tasks);
      const redis = redisForWorker(options.workerRedis ?? options.redis, hostname);
      return { redis, queue: queue.bull.name, leaseMs: roster.leaseMs };
    },
  );

  api.post(
    "/work/:worker/heartbeat",
    { schema: { tags, summary: "Wait for orders", params, body: heartbeatSchema, response: answers(ordersSchema) } },
    ({ params, body }, { raw }) => {
      const worker = roster.present(params.worker);
      raw.once("close", () => {
        if (!raw.writableEnded) roster.noteHangUp(worker);
      });
      dispatcher.reconcile(worker, body.tasks);
      return roster.orders(worker, body);
    },
  );

  api.post(
    "/work/:worker/leave",
    { schema: { tags, summary: "Hand back all tasks", params, response: NO_ANSWER } },
    ({ params }, reply) => {
      roster.leave(roster.present(params.worker));
      reply.code(204).send();
    },
  );

  const verdict = answers(z.object({ verdict: verdictSchema }));
  api.post(
    "/work/:worker/tasks/:task/claim",
    { schema: { tags, summary: "Ask to start a task taken from the queue", params: taskParams, response: verdict } },
    ({ params }) => ({ verdict: dispatcher.claim(roster.present(params.worker), params.task) }),
  );

  api.post(
    "/work/:worker/tasks/:task/failure",
    { schema: { tags, summary: "Give a task up", params: taskParams, body: failureSchema, response: NO_ANSWER } },
    ({ params, body }, reply) => {
      dispatcher.fail(roster.present(params.worker), params.task, body);
      reply.code(204).send();
    },
  );

  api.get(
    "/work/:worker/jobs/:job",
    { schema: { tags, summary: "Get a job's scene", params: jobParams, response: answers(jobSpecSchema) } },
    ({ params }) => {
      roster.present(params.worker);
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
      roster.present(params.worker);
      const [missing] = await store.assets.missing([params.hash]);
      if (missing) throw new Refusal(404, `There is no file with the hash ${missing}.`);
      const file = await open(store.assets.path(params.hash));
      reply.type(BINARY).header("content-length", (await file.stat()).size);
      return reply.send(file.createReadStream({ highWaterMark: 1 << 20 }));
    },
  );

  api.post(
    "/work/:worker/jobs/:job/findings",
    {
      bodyLimit: 4 << 20,
      schema: { tags, summary: "Report on an errand", params: jobParams, body: findingSchema, response: NO_ANSWER },
    },
    async ({ params, body }, reply) => {
      await results.finding(roster.present(params.worker), jobs.find(params.job), body);
      reply.code(204);
    },
  );

  api.put(
    "/work/:worker/jobs/:job/buckets",
    {
      bodyLimit: MOST_BUCKET_BYTES,
      schema: {
        tags,
        summary: `Store a bucket's 32-bit floats, sent as ${BINARY}`,
        params: jobParams,
        querystring: uploadQuerySchema,
        response: NO_ANSWER,
      },
    },
    async ({ params, query, body: pixels }, reply) => {
      const { task, kind, frame, ms, hash, ...rect } = query;
      if (!(pixels instanceof Uint8Array)) throw new Refusal(415, `Send the pixels as ${BINARY}.`);
      const upload = { task, kind, frame, rect, ms, hash, pixels };
      await results.bucket(roster.present(params.worker), jobs.find(params.job), upload);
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
      roster.present(params.worker);
      if (rect.width * rect.height > MOST_BUCKET_PIXELS) throw new Refusal(400, "That rectangle is too large.");
      return reply.type(BINARY).send(bufferOf(await pictures.noisy(jobs.find(params.job), frame, rect)));
    },
  );
}
