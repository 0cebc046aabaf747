import type { Failure } from "@rayfarm/protocol/worker";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { logFieldsOf, type Assignment } from "./assignment.js";
import { isBucket } from "./ledger.js";
import type { Member } from "./member.js";
import type { Roster } from "./roster.js";

/** A worker is set aside after this many failures in a row, for this many leases. */
const WORKER_FAILURES = 3;
const REST_LEASES = 6;

/** A job fails when one place in it has crashed this often, on this many workers if the farm has them. */
const CRASHES = 6;
const WITNESSES = 3;

/** Machines come and go for their own reasons, so it takes this many losses in one place to blame the job. */
const LOSSES = 25;

/** Tells a bad job from a bad worker, and stops whichever it is. */
export class Failures {
  /** For each job and place in it, the workers that crashed or were lost there. */
  private readonly incidents = new Map<FarmJob, Map<string, { worker: Member; crashed: boolean }[]>>();

  constructor(
    private readonly jobs: Jobs,
    private readonly roster: Roster,
    private readonly log: Logger,
  ) {
    jobs.on("rescheduled", (job) => {
      if (!job.isRunnable) this.incidents.delete(job);
    });
  }

  failed(assignment: Assignment, worker: Member, { blame, message }: Failure): void {
    const { job } = assignment;
    this.log.warn({ ...logFieldsOf(assignment), blame, reason: message }, "Task failed");
    if (blame === "scene") return this.jobs.fail(job, message);

    worker.failuresInARow++;
    worker.lastFailure = printable(message);
    const othersManage = [...job.servedBy].some((id) => id !== worker.id);
    if (worker.failuresInARow >= WORKER_FAILURES && (blame === "worker" || othersManage)) {
      worker.rest = { until: Date.now() + REST_LEASES * this.roster.leaseMs, job: job.record.id };
      worker.wake?.();
      this.log.warn({ worker: worker.name, reason: message }, "Worker set aside");
    }
    if (blame === "crash") this.note(assignment, { worker, crashed: true }, message);
  }

  lost(assignment: Assignment, worker: Member): void {
    this.note(assignment, { worker, crashed: false }, "Its workers stop answering, as when they run out of memory.");
  }

  private note({ job, task }: Assignment, incident: { worker: Member; crashed: boolean }, message: string): void {
    const place = isBucket(task) ? `frame ${task.frame} at pixel ${task.rect.x}, ${task.rect.y}` : "loading the scene";
    const places = this.incidents.get(job) ?? new Map<string, (typeof incident)[]>();
    const all = [...(places.get(place) ?? []), incident];
    this.incidents.set(job, places.set(place, all));

    const crashes = all.filter(({ worker, crashed }) => crashed && !worker.rest);
    const working = this.roster.all().filter((member) => member.takesWork).length;
    const witnesses = new Set(crashes.map(({ worker }) => worker)).size;
    const isBadJob = crashes.length >= CRASHES && witnesses >= Math.min(WITNESSES, working);
    if (!isBadJob && all.filter(({ worker }) => !worker.rest).length < LOSSES) return;

    this.jobs.fail(job, `Gave up on ${place} after ${all.length} attempts. ${message}`);
    for (const { worker } of all) {
      if (worker.rest?.job === job.record.id) worker.rest = undefined;
      worker.failuresInARow = 0;
      worker.lastFailure = undefined;
      worker.wake?.();
    }
  }
}
