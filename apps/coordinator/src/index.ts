import type { AddressInfo } from "node:net";
import { DEFAULT_PORT, FarmError } from "@rayfarm/protocol/node";
import { createLog } from "@rayfarm/protocol/log";
import { checkRedisUrl } from "@rayfarm/protocol/worker";
import { openFarm } from "./farm.js";
import { Auth, settleToken } from "./http/auth.js";
import { createServer } from "./http/server.js";
import type { Coordinator, CoordinatorOptions } from "./options.js";
import { openStore } from "./store/store.js";

export type { Coordinator, CoordinatorOptions };

const MAX_UPLOAD_BYTES = 2 * 1024 * 1024 * 1024;
const SHORTEST_SAFE_TOKEN = 16;

/** Room for a large farm's workers to connect all at once. */
const BACKLOG = 4096;

/** Resolves once it listens. What keeps it from starting is a `FarmError`, whose message is for the user. */
export async function startCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { host = "127.0.0.1", port = DEFAULT_PORT } = options;
  checkRedisUrl("--redis", options.redis);
  if (options.workerRedis !== undefined) checkRedisUrl("--worker-redis", options.workerRedis);
  const log = createLog({ name: "coordinator" }, options.logLevel);

  const undo: (() => PromiseLike<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    const store = await openStore(options.data, options.maxUploadBytes ?? MAX_UPLOAD_BYTES);
    undo.push(() => store.database.close());
    const user = await settleToken(store.folder, "user", options.userToken);
    const worker = await settleToken(store.folder, "worker", options.workerToken);
    if (user === worker) log.warn("The user and worker tokens are the same, so every worker can act as a user");
    if (Math.min(user.length, worker.length) < SHORTEST_SAFE_TOKEN) log.warn("A token is short enough to guess");

    const farm = await openFarm(store, options, log);
    undo.push(() => farm.close());
    const server = await createServer(farm, new Auth({ user, worker }, store.users), options, log);
    undo.push(() => server.close());
    if (options.requireRedis) {
      await farm.queue.firstContact();
      if (farm.queue.problem) throw new FarmError("unreachable", farm.queue.problem);
    }
    await server.listen({ host, port, backlog: BACKLOG });

    const name = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
    const url = `${options.tls ? "https" : "http"}://${name}:${(server.server.address() as AddressInfo).port}`;
    log.info({ url, data: store.folder.root }, "Coordinator listening");
    return { url, userToken: user, workerToken: worker, close };
  } catch (cause) {
    await close();
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === undefined) throw cause;
    const reason = code === "EADDRINUSE" ? `port ${port} is in use. Choose another with --port` : message;
    throw new FarmError("rejected", `The coordinator cannot start: ${reason}.`, { cause });
  }
}
