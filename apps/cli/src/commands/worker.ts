import { farmUrl, findToken } from "@rayfarm/api/farm/home";
import { homePath } from "@rayfarm/scene/home";
import { FarmError } from "@rayfarm/protocol/node";
import { usableThreads } from "@rayfarm/render";
import { startWorker } from "@rayfarm/worker";
import { stopSignal } from "../services/stop-signal.js";

interface WorkerFlags {
  threads?: number;
  name?: string;
  cache?: string;
  cacheSize?: number;
  memory?: number;
  loadTimeout?: number;
  redis?: string;
  healthFile?: string;
  logLevel: string;
}

export async function run(flags: WorkerFlags): Promise<void> {
  const { threads = usableThreads(), cache = homePath("cache"), cacheSize, memory, loadTimeout, ...plain } = flags;
  const token = await findToken("worker");
  if (token === undefined) {
    const fix = "Set RAYFARM_WORKER_TOKEN to what `rayfarm token --worker` prints on the coordinator's machine.";
    throw new FarmError("unauthorized", `A worker needs the farm's worker token. ${fix}`);
  }
  const loadTimeoutMs = loadTimeout && 1000 * loadTimeout;
  const worker = startWorker({
    url: farmUrl(),
    token,
    threads,
    cache,
    cacheBytes: cacheSize,
    memoryBytes: memory || undefined,
    loadTimeoutMs,
    ...plain,
  });
  await Promise.race([worker.stopped, stopSignal().then(() => worker.close())]);
}
