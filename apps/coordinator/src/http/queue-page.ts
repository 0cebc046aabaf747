import { QUEUE_PAGE } from "@rayfarm/protocol/client";
import type { Queue } from "bullmq";
import Fastify, { type FastifyInstance } from "fastify";
import type { Api } from "./api.js";

/** Bull Board, loaded when someone first looks. Only GET reaches it, so it can change nothing. */
export function queuePage(api: Api, queue: Queue): void {
  let board: Promise<FastifyInstance> | undefined;
  for (const url of [QUEUE_PAGE, `${QUEUE_PAGE}/*`]) {
    api.get(url, { schema: { hide: true } }, async (request, reply) => {
      const app = await (board ??= createBoard(queue));
      reply.hijack();
      app.routing(request.raw, reply.raw);
    });
  }
}

async function createBoard(queue: Queue): Promise<FastifyInstance> {
  const [{ createBullBoard }, { BullMQAdapter }, { FastifyAdapter }] = await Promise.all([
    import("@bull-board/api"),
    import("@bull-board/api/bullMQAdapter"),
    import("@bull-board/fastify"),
  ]);
  const serverAdapter = new FastifyAdapter().setBasePath(QUEUE_PAGE);
  createBullBoard({
    queues: [new BullMQAdapter(queue, { readOnlyMode: true })],
    serverAdapter,
    options: { uiConfig: { boardTitle: "Rayfarm queue" } },
  });
  const app = Fastify();
  await app.register(serverAdapter.registerPlugin(), { prefix: QUEUE_PAGE }).ready();
  return app;
}
