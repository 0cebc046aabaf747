import { hasEnded, type Job } from "@rayfarm/protocol";
import { FarmError } from "@rayfarm/protocol/client";
import type { Logger } from "pino";
import { sleep, type Clock } from "../clock.js";
import { HttpError } from "../http-error.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";

const ATTEMPT_MS = 10_000;
const WAITS_MS = [0, 1000, 10_000, 60_000, 600_000];

function parse(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  // A server may read an escaped slash as a way out of the allowed path.
  return isPlain && !/%2f|%5c/i.test(url.pathname) ? url : undefined;
}

export function allowedAddresses(given: string[]): URL[] {
  return given.map((text) => {
    const url = parse(text);
    if (url) return url;
    throw new FarmError("rejected", "--allow-notify takes an http:// or https:// address with no password in it.");
  });
}

/** Posts a job when it ends, to addresses that the operator has allowed. A restart posts what it had not. */
export class Notifier {
  private readonly posting = new Set<FarmJob>();
  private readonly closing = new AbortController();

  constructor(
    private readonly allowed: URL[],
    private readonly jobs: Jobs,
    private readonly describe: (job: FarmJob) => Job,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    jobs.on("changed", (job) => this.consider(job));
    for (const job of jobs.all()) this.consider(job);
  }

  check(address: string): void {
    if (this.allows(address)) return;
    throw new HttpError(400, "The farm may not post to that address. Its operator can allow it with --allow-notify.");
  }

  close(): void {
    this.closing.abort();
  }

  private allows(address: string): boolean {
    const url = parse(address);
    const withSlash = ({ pathname }: URL): string => pathname.replace(/\/?$/, "/");
    return this.allowed.some((one) => url?.origin === one.origin && withSlash(url).startsWith(withSlash(one)));
  }

  private isDue(job: FarmJob): boolean {
    const { id, state, notify, notifiedOf, endedAt } = job.record;
    if (notify === undefined || !hasEnded(state) || notifiedOf === endedAt) return false;
    return this.jobs.get(id) === job && this.allows(notify) && !this.closing.signal.aborted;
  }

  private consider(job: FarmJob): void {
    if (!this.isDue(job) || this.posting.has(job)) return;
    this.posting.add(job);
    this.deliver(job).then(
      () => {
        this.posting.delete(job);
        this.consider(job);
      },
      (err: unknown) => {
        this.posting.delete(job);
        this.log.warn({ job: job.record.id, err }, "Cannot note a notification");
      },
    );
  }

  private async deliver(job: FarmJob): Promise<void> {
    for (const [attempt, waitMs] of WAITS_MS.entries()) {
      await sleep(this.clock, waitMs, this.closing.signal);
      if (!this.isDue(job)) return;
      const { id, notify = "", endedAt } = job.record;
      const problem = await this.post(notify, this.describe(job));
      if (problem !== undefined) this.log.warn({ job: id, reason: problem }, "Notification failed");
      const isOver = problem === undefined || attempt === WAITS_MS.length - 1;
      if (isOver && this.isDue(job)) return this.jobs.amend(job, { notifiedOf: endedAt ?? undefined });
    }
  }

  /** Gives what went wrong. A redirect could lead anywhere, so it counts as a failure. */
  private async post(address: string, job: Job): Promise<string | undefined> {
    // Chat services show `text`, and read these three characters as markup.
    const text = `Job ${job.id} (${job.name.replace(/[<>&]/g, "_")}): ${job.state}`;
    try {
      const response = await fetch(address, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ...job, text }),
        redirect: "manual",
        signal: AbortSignal.any([this.closing.signal, AbortSignal.timeout(ATTEMPT_MS)]),
      });
      await response.body?.cancel();
      return response.ok ? undefined : `status ${response.status}`;
    } catch (error) {
      return ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? (error as Error).name;
    }
  }
}
