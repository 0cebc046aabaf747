import { randomBytes } from "node:crypto";
import type { Logger } from "pino";
import { Admission } from "./dispatch/admission.js";
import { Dispatcher } from "./dispatch/dispatcher.js";
import { Results } from "./dispatch/results.js";
import { Roster } from "./dispatch/roster.js";
import { TaskQueue } from "./dispatch/task-queue.js";
import { Jobs } from "./jobs/jobs.js";
import { Broadcast } from "./monitor/broadcast.js";
import { Metrics } from "./monitor/metrics.js";
import { Views } from "./monitor/views.js";
import type { CoordinatorOptions } from "./options.js";
import { Pictures } from "./pictures/pictures.js";
import type { Store } from "./store/store.js";

const LEASE_MS = 10_000;
const BUCKET_MS = 1000;
const TIDY_MS = 3_600_000;

/** The coordinator's parts, wired together. The HTTP routes are thin over these. */
export interface Farm {
  store: Store;
  jobs: Jobs;
  roster: Roster;
  queue: TaskQueue;
  dispatcher: Dispatcher;
  results: Results;
  admission: Admission;
  pictures: Pictures;
  views: Views;
  broadcast: Broadcast;
  metrics: Metrics;
  close(): Promise<void>;
}

export async function openFarm(store: Store, options: CoordinatorOptions, log: Logger): Promise<Farm> {
  const jobs = new Jobs(store, log);
  await jobs.load();
  const queue = new TaskQueue(options.redis, queueName(store), log);
  const roster = new Roster(jobs, options.leaseMs ?? LEASE_MS, log);
  const dispatcher = new Dispatcher(jobs, roster, queue, options.bucketMs ?? BUCKET_MS, log);
  const results = new Results(jobs, dispatcher, store.buckets, log);
  const admission = new Admission(store);
  const pictures = new Pictures(store, jobs);
  const views = new Views(store, jobs, roster, dispatcher, queue);
  const broadcast = new Broadcast(views, jobs, roster);
  const metrics = new Metrics(dispatcher, results);
  results.on("stored", () => broadcast.countBucket());

  const tidy = (): void =>
    void store.assets.deleteUnclaimed().catch((err: unknown) => log.warn({ err }, "Cannot tidy the assets"));
  const tidying = setInterval(tidy, TIDY_MS);

  async function close(): Promise<void> {
    clearInterval(tidying);
    broadcast.close();
    dispatcher.close();
    roster.close();
    await Promise.all([queue.close(), pictures.close(), admission.close(), store.buckets.idle()]);
  }
  return { store, jobs, roster, queue, dispatcher, results, admission, pictures, views, broadcast, metrics, close };
}

/** Each data folder has its own queue, so that farms can share a Redis. */
function queueName({ database }: Store): string {
  const kept = database.note("queue");
  if (kept !== undefined) return kept;
  const name = `rayfarm-${randomBytes(4).toString("hex")}`;
  database.setNote("queue", name);
  return name;
}
