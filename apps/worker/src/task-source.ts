import { randomUUID } from "node:crypto";
import { redisOptions, redisProblem, taskSchema, type JoinReply, type Task } from "@rayfarm/protocol/worker";
import { Job, UnrecoverableError, Worker, type JobJson } from "bullmq";
import type { Logger } from "pino";
import { unlessAborted } from "./retry.js";

const RENEWALS_PER_LEASE = 2;

/** How much of a lease a finished task may wait to be completed with the next fetch. Its lock has half a lease left. */
const COMPLETION_SHARE = 0.4;

/** A task whose BullMQ lock is held, and renewed until one of these is called. None of them rejects. */
export interface LockedTask {
  task: Task;
  /** It is done, or no longer wanted. */
  complete(): void;
  /** Uses up an attempt. BullMQ tries it again after a back-off, if it has any left. */
  fail(message: string): Promise<void>;
  /** Puts it back for another worker, using no attempt. */
  release(): Promise<void>;
}

/**
 * Takes tasks by BullMQ's manual processing, each at the moment that it is needed. BullMQ's own loop would either leave threads
 * idle between buckets or hold a second bucket from the start, which an idle worker could have had.
 */
export class TaskSource {
  /** Why Redis gives no tasks. */
  problem?: string;
  private readonly bull: Worker<unknown>;
  /** Tasks that are finished and still locked. Completing one fetches the next in the same trip to Redis. */
  private readonly finished = new Set<{ job: Job<unknown>; token: string }>();
  private readonly closing = new AbortController();

  constructor(
    readonly terms: JoinReply,
    private readonly log: Logger,
  ) {
    const { queue, redis, leaseMs } = terms;
    this.bull = new Worker(queue, null, {
      connection: { url: redis, ...redisOptions(redis), disconnectTimeout: 0 },
      skipVersionCheck: true,
      lockDuration: Math.round(leaseMs),
      // The coordinator runs it for the whole farm.
      skipStalledCheck: true,
      drainDelay: Math.min(5, Math.ceil(leaseMs / 1000)),
    });
    this.bull.on("error", (error) => this.report(error));
  }

  /** Waits a few seconds for a task. It rejects if Redis refuses, or this source is closed. */
  async next(): Promise<LockedTask | undefined> {
    const fetched = await this.completeAndFetch();
    if (fetched) return fetched;
    const token = randomUUID();
    const job: Job<unknown> | undefined = await unlessAborted(this.bull.getNextJob(token), this.closing.signal).catch(
      (error: Error) => {
        this.report(error);
        throw error;
      },
    );
    this.report();
    return job && this.hold(job, token);
  }

  close(): void {
    this.closing.abort();
    // Without `force` it would hang while Redis is down.
    this.bull.close(true).catch(() => {});
  }

  /** The shape of what `moveToCompleted` fetches is BullMQ's own, so its version is pinned. */
  private async completeAndFetch(): Promise<LockedTask | undefined> {
    const [last] = this.finished;
    if (!this.finished.delete(last)) return undefined;
    const { job, token } = last;
    const fetched = await unlessAborted(job.moveToCompleted(null, token, true), this.closing.signal).catch(() => {});
    const [json, id] = (fetched ?? []) as [JobJson | null, string] | [];
    if (!json) return undefined;
    this.report();
    return this.hold(Job.fromJSON(this.bull, json, id), token);
  }

  private hold(job: Job<unknown>, token: string): LockedTask | undefined {
    const { leaseMs } = this.terms;
    // The work goes on without its lock, since the first result wins.
    const ignore = ({ message }: Error): void => this.log.debug({ bucket: job.id, reason: message }, "Lock lost");
    const renew = (): void => void job.extendLock(token, Math.round(leaseMs)).catch(ignore);
    const renewal = setInterval(renew, leaseMs / RENEWALS_PER_LEASE).unref();
    const end = async (move: Promise<unknown>): Promise<void> => {
      clearInterval(renewal);
      await move.catch(ignore);
    };
    const complete = (): void => {
      clearInterval(renewal);
      const entry = { job, token };
      this.finished.add(entry);
      setTimeout(() => {
        if (this.finished.delete(entry)) job.moveToCompleted(null, token, false).catch(ignore);
      }, COMPLETION_SHARE * leaseMs).unref();
    };

    const { data: task } = taskSchema.safeParse(job.data);
    // BullMQ marks a task that has stalled too often, and leaves failing it to whoever takes it next.
    if (job.deferredFailure) return void end(job.moveToFailed(new UnrecoverableError(job.deferredFailure), token));
    if (!task) return void end(job.moveToCompleted(null, token, false));
    return {
      task,
      complete,
      fail: (message) => end(job.moveToFailed(new Error(message), token)),
      // `moveToWait` would not wake an idle worker for a task that has a priority.
      release: () => end(job.moveToDelayed(Date.now(), token)),
    };
  }

  private report(error?: Error): void {
    if (this.closing.signal.aborted) return;
    const problem = error && redisProblem(this.terms.redis, error);
    if (problem && !this.problem) this.log.error(`${problem} Trying again until it does.`);
    if (!problem && this.problem) this.log.info("Redis gives work");
    this.problem = problem;
  }
}
