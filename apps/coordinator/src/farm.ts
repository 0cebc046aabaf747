import { randomBytes } from "node:crypto";
import type { Logger } from "pino";
import { systemClock } from "./clock.js";
import { DiskSpace } from "./jobs/disk-space.js";
import { FrameReuse } from "./jobs/frame-reuse.js";
import { Jobs } from "./jobs/jobs.js";
import { Broadcast } from "./monitor/broadcast.js";
import { Metrics } from "./monitor/metrics.js";
import { allowedAddresses, Notifier } from "./monitor/notifier.js";
import { Views } from "./monitor/views.js";
import type { CoordinatorOptions } from "./options.js";
import { Pictures } from "./pictures/pictures.js";
import type { Store } from "./store/store.js";
import { Dispatcher } from "./tasks/dispatcher.js";
import { Failures } from "./tasks/failures.js";
import { Results } from "./tasks/results.js";
import { TaskQueue } from "./tasks/task-queue.js";
import { TaskTable } from "./tasks/task-table.js";
import { Admission } from "./workers/admission.js";
import { WorkerRegistry } from "./workers/worker-registry.js";

/** With a stalled check and the end of another worker's bucket, a dead worker's task runs again within 5 s. */
const LEASE_MS = 3000;
const BUCKET_MS = 1000;
const SUMS_BYTES = 8 * 2 ** 30;
const TIDY_MS = 3_600_000;

/** The coordinator's parts, wired together. The HTTP routes are thin over these. */
export interface Farm {
  store: Store;
  jobs: Jobs;
  registry: WorkerRegistry;
  queue: TaskQueue;
  dispatcher: Dispatcher;
  failures: Failures;
  results: Results;
  admission: Admission;
  pictures: Pictures;
  disk: DiskSpace;
  reuse: FrameReuse;
  notifier: Notifier;
  views: Views;
  broadcast: Broadcast;
  metrics: Metrics;
  close(): Promise<void>;
}

export async function openFarm(store: Store, options: CoordinatorOptions, log: Logger): Promise<Farm> {
  const { leaseMs = LEASE_MS, bucketMs = BUCKET_MS, sumsBytes = SUMS_BYTES } = options;
  const notifiable = allowedAddresses(options.allowNotify ?? []);
  const clock = systemClock;
  const jobs = new Jobs(store, clock, log);
  await jobs.load();
  const tasks = new TaskTable(clock, log);
  const queue = new TaskQueue(options.redis, queueName(store), leaseMs, log);
  const registry = new WorkerRegistry(jobs, leaseMs, clock, log);
  const failures = new Failures(jobs, tasks, registry, log);
  const dispatcher = new Dispatcher({ jobs, tasks, registry, queue, failures, clock }, bucketMs);
  const disk = new DiskSpace(store, jobs, registry, clock, sumsBytes, log);
  const reuse = new FrameReuse(store, jobs, disk.sums);
  const results = new Results(jobs, tasks, dispatcher, store.buckets, disk.sums, clock, log);
  const admission = new Admission(store);
  const pictures = new Pictures(store, jobs, tasks, () => disk.noteFull(), clock, log);
  const views = new Views(store, jobs, tasks, registry, dispatcher, queue, disk, clock);
  const notifier = new Notifier(notifiable, jobs, (job) => views.job(job), clock, log);
  const broadcast = new Broadcast(views, jobs, tasks, registry, clock);
  const metrics = new Metrics(tasks, results);
  results.on("stored", () => broadcast.countBucket());

  const tidy = (): void =>
    void store.assets.deleteUnclaimed().catch((err: unknown) => log.warn({ err }, "Cannot tidy the assets"));
  const stopTidying = clock.every(TIDY_MS, tidy);

  async function close(): Promise<void> {
    stopTidying();
    disk.close();
    notifier.close();
    broadcast.close();
    dispatcher.close();
    registry.close();
    await Promise.all([queue.close(), pictures.close(), admission.close(), store.buckets.idle()]);
  }
  return {
    store,
    jobs,
    registry,
    queue,
    dispatcher,
    failures,
    results,
    admission,
    pictures,
    disk,
    reuse,
    notifier,
    views,
    broadcast,
    metrics,
    close,
  };
}

/** Each data folder has its own queue, so that farms can share a Redis. */
function queueName({ database }: Store): string {
  const kept = database.note("queue");
  if (kept !== undefined) return kept;
  const name = `rayfarm-${randomBytes(4).toString("hex")}`;
  database.setNote("queue", name);
  return name;
}
