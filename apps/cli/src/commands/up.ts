import { hostname } from "node:os";
import { join } from "node:path";
import { publishTokens, TOKEN_VARIABLES } from "@rayfarm/api/farm/home";
import { homePath } from "@rayfarm/scene/home";
import type { Coordinator } from "@rayfarm/coordinator";
import { DEFAULT_URL } from "@rayfarm/protocol/node";
import { usableThreads } from "@rayfarm/render";
import { Child } from "../services/child.js";
import { launchCoordinator } from "../services/coordinator.js";
import { startRedis } from "../services/redis.js";
import { stopSignal } from "../services/stop-signal.js";
import { count } from "../terminal/format.js";
import { print } from "../terminal/print.js";

interface UpFlags {
  workers: number;
  threads?: number;
  port?: number;
  host: string;
  data?: string;
  sumsCache?: number;
  allowNotify?: string[];
  logLevel: string;
}

export async function run(flags: UpFlags): Promise<void> {
  const { port, host, data = homePath("data"), sumsCache: sumsBytes, allowNotify, logLevel } = flags;
  const stopping = stopSignal();
  const undo: (() => Promise<unknown>)[] = [];
  try {
    const redis = await startRedis(host);
    undo.push(() => redis.stop());
    const coordinator = await launchCoordinator({
      redis: redis.url,
      requireRedis: true,
      data,
      port,
      host,
      sumsBytes,
      allowNotify,
      logLevel,
    });
    undo.push(() => coordinator.close());
    undo.push(await publishTokens(coordinator.url, { user: coordinator.userToken, worker: coordinator.workerToken }));
    const workers = startWorkers(coordinator, join(data, "worker-cache"), flags);
    undo.push(() => Promise.all(workers.map((worker) => worker.stop())));
    print(welcome(coordinator, data, workers.length));
    await stopping;
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

function startWorkers({ url, workerToken }: Coordinator, cache: string, flags: UpFlags): Child[] {
  const env = { RAYFARM_URL: url, [TOKEN_VARIABLES.worker]: workerToken, [TOKEN_VARIABLES.user]: undefined };
  const processors = usableThreads();
  return Array.from({ length: flags.workers }, (_, index) => {
    const threads = flags.threads ?? Math.max(1, Math.floor((processors + index) / flags.workers));
    const name = flags.workers > 1 ? `${hostname()}-${index + 1}` : hostname();
    const options = { name, threads, cache, "log-level": flags.logLevel };
    const args = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
    return new Child(`Worker ${name}`, "main.js", ["worker", ...args], env);
  });
}

function welcome({ url, userToken }: Coordinator, data: string, workers: number): string {
  return [
    `The farm is up at ${url} with ${count(workers, "worker")}. Ctrl-C stops it.`,
    `  Dashboard  ${url}/#token=${encodeURIComponent(userToken)}`,
    `  Data       ${data}`,
    `  Render     ${url === DEFAULT_URL ? "" : `RAYFARM_URL=${url} `}rayfarm submit SCENE -o picture.png`,
  ].join("\n");
}
