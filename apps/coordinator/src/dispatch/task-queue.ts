import { once } from "node:events";
import { redisOptions, redisProblem, type Task } from "@rayfarm/protocol/worker";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";

const COMMAND_TIMEOUT_MS = 3000;

/** The BullMQ queue. Calls fail within seconds when Redis is in trouble, and `problem` then says how. */
export class TaskQueue {
  readonly bull: Queue<Task>;
  problem?: string = "The coordinator is connecting to Redis.";
  private readonly redis: Redis;

  constructor(
    private readonly url: string,
    name: string,
    private readonly log: Logger,
  ) {
    this.redis = new Redis(url, {
      ...redisOptions(),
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
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    });
    this.bull.on("error", () => {});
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

  /** A lower `rank` is taken sooner. */
  async add(entries: { task: Task; rank: number }[]): Promise<void> {
    const jobs = entries.map(({ task, rank }) => ({
      name: task.kind,
      data: task,
      opts: { jobId: task.id, priority: rank },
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

  /** One that stays behind does no harm, since its claim is refused. */
  discard(id: string): void {
    this.bull.remove(id).catch(() => {});
  }

  async waitingIds(): Promise<Set<string>> {
    return new Set(await this.bull.getRanges(["prioritized", "waiting"], 0, -1));
  }

  async close(): Promise<void> {
    await this.bull.close();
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
