import type { Readable } from "node:stream";
import { assetSchema, eventQuerySchema, farmEventSchema, farmSampleSchema, farmStatusSchema } from "@rayfarm/protocol";
import { errorSchema, hashSchema, MOST_FILES, workerSchema } from "@rayfarm/protocol";
import * as z from "zod";
import type { Farm } from "../farm.js";
import { HttpError } from "../http-error.js";
import { answers, BINARY, type Api } from "./api.js";
import type { Auth } from "./auth.js";

const EVENT_STREAM = "text/event-stream";

export function farmRoutes(api: Api, { jobs, registry, views, broadcast }: Farm, auth: Auth): void {
  const tags = ["farm"];
  const workerList = answers(z.array(workerSchema));

  api.get("/status", { schema: { tags, summary: "Get the farm's state", response: answers(farmStatusSchema) } }, () =>
    broadcast.status(),
  );

  api.get(
    "/history",
    { schema: { tags, summary: "Get the last half hour's load", response: answers(z.array(farmSampleSchema)) } },
    () => broadcast.history,
  );

  api.get("/workers", { schema: { tags, summary: "List workers", response: workerList } }, () =>
    registry.all().map((worker) => views.worker(worker)),
  );

  const params = z.object({ worker: z.string().describe("Its id or name.") });
  api.post(
    "/workers/:worker/drain",
    { schema: { tags, summary: "Have a worker finish its bucket and exit", params, response: workerList } },
    (request) => {
      auth.requireOperator(request);
      return registry.drain(request.params.worker).map((worker) => views.worker(worker));
    },
  );

  const events = { description: "Server-sent events.", content: { [EVENT_STREAM]: { schema: farmEventSchema } } };
  api.get(
    "/events",
    {
      exposeHeadRoute: false,
      schema: {
        tags,
        summary: "Follow changes",
        querystring: eventQuerySchema,
        response: { 200: events, default: errorSchema },
      },
    },
    (request, reply) => {
      const { query } = request;
      const job = query.job === undefined ? undefined : jobs.find(query.job);
      reply.hijack();
      auth.watch(request, reply.raw);
      reply.raw.writeHead(200, { "content-type": EVENT_STREAM, "x-accel-buffering": "no" });
      broadcast.add({ stream: reply.raw, job, workers: query.workers });
    },
  );
}

export function assetRoutes(api: Api, { store: { assets } }: Farm): void {
  const tags = ["assets"];
  api.addContentTypeParser(BINARY, (_request, stream, done) => done(null, stream));

  api.post(
    "/assets/missing",
    {
      bodyLimit: 8 << 20,
      schema: {
        tags,
        summary: "Find out which of these files must be uploaded",
        body: z.array(assetSchema).max(MOST_FILES),
        response: answers(z.array(hashSchema)),
      },
    },
    ({ body }) => {
      for (const { bytes } of body) assets.checkSize(bytes);
      return assets.missing(body.map(({ hash }) => hash));
    },
  );

  api.post(
    "/assets",
    {
      schema: {
        tags,
        summary: "Upload a file",
        consumes: [BINARY],
        querystring: z.strictObject({ hash: hashSchema.optional().describe("The SHA-256 that it must have.") }),
        response: answers(assetSchema),
      },
    },
    async ({ body, raw, query, headers }) => {
      if (body !== raw) throw new HttpError(415, `Send the file as ${BINARY}.`);
      assets.checkSize(Number(headers["content-length"] ?? 0));
      try {
        // The connection must outlive a refusal in mid-stream, to carry the answer.
        return await assets.add((body as Readable).iterator({ destroyOnReturn: false }), query.hash);
      } finally {
        raw.resume();
      }
    },
  );
}
