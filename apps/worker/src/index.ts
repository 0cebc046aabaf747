import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { labelSchema } from "@rayfarm/protocol";
import { FarmError } from "@rayfarm/protocol/client";
import { createLog } from "@rayfarm/protocol/log";
import { checkRedisUrl, WorkerClient } from "@rayfarm/protocol/worker";
import { usableMemory } from "@rayfarm/render";
import { AssetCache } from "./asset-cache.js";
import type { RunningWorker, WorkerOptions } from "./options.js";
import { Scenes } from "./scenes.js";
import { WorkerSession } from "./worker-session.js";

export type { RunningWorker, WorkerOptions };

const CACHE_BYTES = 20 * 1024 * 1024 * 1024;
const LOAD_TIMEOUT_MS = 30_000;

/** Returns at once, and joins the farm when it can. */
export function startWorker(options: WorkerOptions): RunningWorker {
  const {
    url,
    token,
    threads,
    redis,
    healthFile,
    loadTimeoutMs = LOAD_TIMEOUT_MS,
    memoryBytes = usableMemory(),
  } = options;
  const { data: name } = labelSchema.safeParse(options.name ?? hostname());
  if (name === undefined) {
    throw new FarmError("rejected", "A worker's name has 1 to 255 characters, and no control characters.");
  }
  if (redis !== undefined) checkRedisUrl("--redis", redis);
  const log = createLog({ name: "worker", worker: name }, options.logLevel);
  const client = new WorkerClient(url, token, randomBytes(6).toString("hex"));
  const cache = new AssetCache(resolve(options.cache), options.cacheBytes ?? CACHE_BYTES, client);
  const onContact = (): void => {
    if (healthFile === undefined) return;
    writeFile(healthFile, new Date().toISOString()).catch((err: unknown) =>
      log.warn({ err }, "Cannot note its health"),
    );
  };
  return new WorkerSession(
    { name, threads, memoryBytes, redis, onContact },
    client,
    new Scenes({ threads, memoryBytes, loadTimeoutMs }, client, cache, log),
    log,
  );
}
