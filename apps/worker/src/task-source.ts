import { randomUUID } from "node:crypto";
import { redisOptions, redisProblem, taskSchema, type JoinReply, type Task } from "@rayfarm/protocol/worker";
import { Job, Worker, type JobJson } from "bullmq";
import type { Logger } from "pino";
import { unlessAborted } from "./waiting.js";

const RENEWALS_PER_LEASE = 3;

/** A task whose BullMQ lock is held. Only the first call counts, and whatever Redis loses the coordinator mends. */
export interface Ticket {
  task: Task;
  /** Deletes it from the queue, whatever came of it. */
  finish(): void;
  /** The same, and takes a waiting task in the same trip to Redis. */
  exchange(): Promise<Ticket | undefined>;
  /** Puts it back for another worker. */
  giveBack(): void;
}

/**
 * Takes tasks from BullMQ by hand, each at the moment that it is needed. BullMQ's own loop would either leave threads
 * idle between buckets or hold a second bucket from the start, which an idle worker could have had.
 */
export class TaskSource {
  /** Why Redis gives no tasks. */
  problem?: string;
  private readonly bull: Worker<unknown>;
  private readonly closing = new AbortController();

  constructor(
    readonly terms: JoinReply,
    private readonly log: Logger,
  ) {
    const { queue, redis, leaseMs } = terms;
    this.bull = new Worker(queue, null, {
      connection: { url: redis, ...redisOptions(), disconnectTimeout: 0 },
      skipVersionCheck: true,
      lockDuration: Math.round(leaseMs),
      stalledInterval: Math.round(leaseMs),
      // The coordinator decides when a bucket has been tried too often.
      maxStalledCount: 1000,
      drainDelay: Math.min(5, Math.ceil(leaseMs / 2000)),
    });
    this.bull.on("error", (error) => this.report(error));
    this.bull.startStalledCheckTimer().catch((error: Error) => this.report(error));
  }

  /** Waits a few seconds for a task. It rejects if Redis refuses, or this source is closed. */
  async next(): Promise<Ticket | undefined> {
    const token = randomUUID();
    const job: Job<unknown> | undefined = await unlessAborted(this.bull.getNextJob(token), this.closing.signal).catch(
      (error: Error) => {
        this.report(error);
        throw error;
      },
    );
    this.report();
    return job && this.ticketFor(job, token);
  }

  close(): void {
    this.closing.abort();
    // Without `force` it would hang while Redis is down.
    this.bull.close(true).catch(() => {});
  }

  private ticketFor(job: Job<unknown>, token: string): Ticket | undefined {
    const { leaseMs } = this.terms;
    const ignore = ({ message }: Error): undefined => {
      this.log.debug({ bucket: job.id, reason: message }, "Redis has lost a task");
    };
    const renew = (): void => void job.extendLock(token, Math.round(leaseMs)).catch(ignore);
    const renewal = setInterval(renew, leaseMs / RENEWALS_PER_LEASE).unref();
    let isHeld = true;
    const end = async <T>(release: () => Promise<T>): Promise<T | undefined> => {
      if (!isHeld) return undefined;
      isHeld = false;
      clearInterval(renewal);
      return release().catch(ignore);
    };

    const finish = (): void => void end(() => job.moveToCompleted(null, token, false));
    const giveBack = (): void => void end(() => job.moveToWait(token));
    const exchange = async (): Promise<Ticket | undefined> => {
      const fetched = await end(() => unlessAborted(job.moveToCompleted(null, token, true), this.closing.signal));
      if (fetched) this.report();
      const [json, id] = (fetched ?? []) as [JobJson | null, string] | [];
      return json ? this.ticketFor(Job.fromJSON(this.bull, json, id), token) : undefined;
    };
    const { data: task } = taskSchema.safeParse(job.data);
    if (!task) finish();
    return task && { task, finish, exchange, giveBack };
  }

  private report(error?: Error): void {
    if (this.closing.signal.aborted) return;
    const problem = error && redisProblem(this.terms.redis, error);
    if (problem && !this.problem) this.log.error(`${problem} Trying again until it does.`);
    if (!problem && this.problem) this.log.info("Redis gives work");
    this.problem = problem;
  }
}
