import { once } from "node:events";
import { MOST_ATTEMPTS, redisOptions, redisProblem, type Task } from "@rayfarm/protocol/worker";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";

const COMMAND_TIMEOUT_MS = 3000;

/** A dead worker's task is back in the queue within its lease and one of these. */
const STALLED_CHECKS_PER_LEASE = 12;

/** Machines come and go for their own reasons, so it takes more stalls than crashes to blame a job. */
const MOST_STALLS = 24;

/** Long enough for another worker to be the one that takes a crashed task. */
const BACKOFF = { type: "exponential", delay: 100, jitter: 0.5 };

export interface QueueContents {
  /** Of all its tasks, in any state. */
  ids: Set<string>;
  /** Those that wait for a back-off to end. */
  delayed: string[];
  /** Those that have used up their attempts or stalls. */
  failed: { id: string; attempts: number; reason: string }[];
}

/** The BullMQ queue. Calls fail within seconds when Redis is in trouble, and `problem` then says how. */
export class TaskQueue {
  readonly bull: Queue<Task>;
  problem?: string = "The coordinator is connecting to Redis.";
  private readonly redis: Redis;
  /** Takes no tasks. The stalled check runs here, and not on each of a thousand workers. */
  private readonly stalledChecker: Worker;

  constructor(
    private readonly url: string,
    name: string,
    leaseMs: number,
    private readonly log: Logger,
  ) {
    this.redis = new Redis(url, {
      ...redisOptions(url),
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      commandTimeout: COMMAND_TIMEOUT_MS,
      disconnectTimeout: 0,
    });
    // BullMQ's own start-up checks run once, and would fail for good if Redis were down just then.
    this.bull = new Queue(name, {
      connection: this.redis,
      skipWaitingForReady: true,
      skipVersionCheck: true,
      skipMetasUpdate: true,
      defaultJobOptions: { attempts: MOST_ATTEMPTS, backoff: BACKOFF, removeOnComplete: true },
    });
    this.bull.on("error", () => {});
    this.stalledChecker = new Worker(name, null, {
      connection: { url, ...redisOptions(url), disconnectTimeout: 0 },
      skipVersionCheck: true,
      stalledInterval: Math.ceil(leaseMs / STALLED_CHECKS_PER_LEASE),
      maxStalledCount: MOST_STALLS,
    });
    this.stalledChecker.on("error", () => {});
    this.stalledChecker.startStalledCheckTimer().catch((error: Error) => this.report(error));
    this.redis.on("error", (error) => this.report(error));
    this.redis.on("ready", () => this.report());
  }

  get isConnected(): boolean {
    return this.redis.status === "ready";
  }

  /** Waits for the first attempt to connect. */
  async firstContact(): Promise<void> {
    if (this.isConnected) return;
    await once(this.redis, "ready", { signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS) }).catch((error: Error) =>
      this.report(error.name === "AbortError" ? new Error("no answer") : error),
    );
  }

  /** Called with each task whose lock has expired, once BullMQ has put it back. */
  onStalled(listener: (id: string) => void): void {
    this.stalledChecker.on("stalled", listener);
  }

  /** A task that is there already stays as it is. */
  async add(entries: { task: Task; queuePriority: number }[]): Promise<void> {
    const jobs = entries.map(({ task, queuePriority }) => ({
      name: task.kind,
      data: task,
      opts: { jobId: task.id, priority: queuePriority },
    }));
    await this.bull.addBulk(jobs).then(
      () => this.report(),
      (error: Error) => {
        this.report(error);
        throw error;
      },
    );
  }

  /** Finds out whether a problem has passed, even while there is nothing to add. */
  recheck(): void {
    if (!this.problem || !this.isConnected) return;
    this.redis.set(this.bull.toKey("probe"), "", "PX", COMMAND_TIMEOUT_MS).then(
      () => this.report(),
      (error: Error) => this.report(error),
    );
  }

  /** One that stays behind does no harm, since the worker that takes it is told to skip it. */
  remove(id: string): void {
    this.bull.remove(id).catch(() => {});
  }

  /** Ends a task's back-off. */
  promote(id: string): void {
    this.bull
      .getJob(id)
      .then((job) => job?.promote())
      .catch(() => {});
  }

  async contents(): Promise<QueueContents> {
    const ids = await this.bull.getRanges(["prioritized", "waiting", "delayed", "active", "failed"], 0, -1);
    const failed = (await this.bull.getFailed()).map(({ id = "", attemptsMade, stalledCounter, failedReason }) =>
      stalledCounter > MOST_STALLS
        ? { id, attempts: stalledCounter, reason: "Its workers stop answering, as when they run out of memory." }
        : { id, attempts: attemptsMade, reason: failedReason },
    );
    return { ids: new Set(ids), delayed: await this.bull.getRanges(["delayed"], 0, -1), failed };
  }

  async close(): Promise<void> {
    // Without `force` it would hang while Redis is down.
    await Promise.all([this.bull.close(), this.stalledChecker.close(true)]);
    this.redis.disconnect();
  }

  private report(error?: Error): void {
    // While it is down, the failed attempts to connect tell why, and failed commands do not.
    if (error && this.problem && error.message.startsWith("Stream isn't writeable")) return;
    const problem = error && redisProblem(this.url, error);
    if (problem === this.problem) return;
    this.problem = problem;
    if (problem) this.log.error(`${problem} Trying again until it does.`);
    else this.log.info("Redis takes work");
  }
}
