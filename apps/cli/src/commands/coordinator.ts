import { UsageError } from "@rayfarm/api/errors";
import { launchCoordinator } from "../services/coordinator.js";
import { stopSignal } from "../services/stop-signal.js";
import { print } from "../terminal/print.js";

interface CoordinatorFlags {
  redis: string;
  workerRedis?: string;
  data?: string;
  port?: number;
  host: string;
  tlsCert?: string;
  tlsKey?: string;
  maxUpload?: number;
  sumsCache?: number;
  allowNotify?: string[];
  lease?: number;
  bucketTime?: number;
  logLevel: string;
}

export async function run(flags: CoordinatorFlags): Promise<void> {
  const { tlsCert: cert, tlsKey: key, maxUpload, sumsCache, lease, bucketTime, ...plain } = flags;
  if (!cert !== !key) throw new UsageError("HTTPS needs both --tls-cert and --tls-key.");
  const stopping = stopSignal();
  const coordinator = await launchCoordinator({
    ...plain,
    tls: cert && key ? { cert, key } : undefined,
    maxUploadBytes: maxUpload,
    sumsBytes: sumsCache,
    leaseMs: lease && Math.round(lease * 1000),
    bucketMs: bucketTime && Math.round(bucketTime * 1000),
  });
  print(`Coordinator listening at ${coordinator.url}`);
  await stopping;
  await coordinator.close();
}
