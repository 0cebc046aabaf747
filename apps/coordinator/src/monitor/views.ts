import { areaOf } from "@rayfarm/image";
import { hasEnded, JOB_STATES, VERSION, WORKER_STATES } from "@rayfarm/protocol";
import type {
  FarmSample,
  FarmStatus,
  FarmWorker,
  FrameList,
  Job,
  JobPage,
  JobQuery,
  WorkerState,
} from "@rayfarm/protocol";
import { printable } from "@rayfarm/scene/error";
import type { Clock } from "../clock.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { FULL_DISK } from "../http-error.js";
import { passesOf } from "../pictures/passes.js";
import type { Store } from "../store/store.js";
import type { Dispatcher } from "../tasks/dispatcher.js";
import type { TaskQueue } from "../tasks/task-queue.js";
import type { TaskTable } from "../tasks/task-table.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import type { WorkerRegistry } from "../workers/worker-registry.js";

/** A job is not said to wait in the gap between two of its buckets. */
const GAP_MS = 3000;

/** Workers keep trying a full disk, so it has room again when none has been refused for this long. */
const FULL_DISK_MS = 2000;

function countByState<State extends string>(states: readonly State[], found: State[]): Record<State, number> {
  const counts = Object.fromEntries(states.map((state) => [state, 0])) as Record<State, number>;
  for (const state of found) counts[state]++;
  return counts;
}

/** Describes the farm in the API's terms. */
export class Views {
  private diskFullAt = -Infinity;

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    private readonly registry: WorkerRegistry,
    private readonly dispatcher: Dispatcher,
    private readonly queue: TaskQueue,
    private readonly clock: Clock,
  ) {}

  /** Tells whether this is news. */
  noteFullDisk(): boolean {
    const isNews = this.clock.now() - this.diskFullAt > FULL_DISK_MS;
    this.diskFullAt = this.clock.now();
    return isNews;
  }

  problems(): string[] {
    const disk = this.clock.now() - this.diskFullAt < FULL_DISK_MS ? FULL_DISK : undefined;
    return [disk, this.queue.problem].filter((problem) => problem !== undefined);
  }

  /** Makes the function that says why a job waits, as things stand now. */
  waitingReasons(): (job: FarmJob) => string | null {
    const [problem] = this.problems();
    const shortage = this.shortage();
    const active = this.dispatcher.planner.active;
    return (job) => {
      const { state, priority } = job.record;
      if (!job.isRunnable) return state === "paused" ? "It is paused." : null;
      if (problem) return problem;
      for (const { worker } of this.tasks.of(job)) if (worker) return null;
      if (shortage) return shortage;
      if (this.clock.now() - job.activeAt < GAP_MS) return null;
      if (priority < active[0]?.record.priority) return "Jobs of a higher priority come first.";
      if (active.length > 0 && !active.includes(job)) return "Other jobs of its priority are having their turn.";
      return "It gets the next free worker.";
    };
  }

  job(job: FarmJob, whyWaiting = this.waitingReasons()): Job {
    const { id, name, state, progress, priority, error, settings, frameCount, framesDone } = job.record;
    const { coverFrame, revision, workerMs, createdAt, startedAt, endedAt, isSceneAtFault, version } = job.record;
    const waiting = whyWaiting(job);
    const rate = waiting === null ? job.rate.rate : 0;
    const workers = new Set<WorkerRecord>();
    for (const { worker } of this.tasks.of(job)) if (worker) workers.add(worker);
    const samples = settings ? areaOf(settings.area) * settings.render.samples * frameCount : 0;
    return {
      id,
      name,
      state,
      progress,
      priority,
      waiting,
      error,
      canRetry: state === "cancelled" || (state === "failed" && !(isSceneAtFault && version === VERSION)),
      warnings: settings?.warnings.map(printable) ?? [],
      settings,
      passes: settings ? [...passesOf(settings.render).keys()] : [],
      frameCount,
      framesDone,
      coverFrame,
      revision,
      workers: workers.size,
      samplesPerSecond: Math.round(rate * samples),
      secondsLeft: rate > 0 ? (1 - progress) / rate : null,
      workerSeconds: workerMs / 1000,
      createdAt,
      startedAt,
      endedAt,
    };
  }

  page({ state, search = "", offset = 0, limit = Infinity }: JobQuery): JobPage {
    const text = search.trim().toLowerCase();
    const found = this.jobs
      .all()
      .filter(({ record }) => !text || record.id.startsWith(text) || record.name.toLowerCase().includes(text));
    const counts = countByState(
      JOB_STATES,
      found.map(({ record }) => record.state),
    );
    const matches = found.filter(({ record }) => state === undefined || record.state === state);
    const ended = matches.filter(({ record }) => hasEnded(record.state));
    const open = matches.filter(({ record }) => !hasEnded(record.state));
    open.sort((a, b) => b.record.priority - a.record.priority);
    ended.sort((a, b) => Number(b.record.endedAt) - Number(a.record.endedAt));
    const whyWaiting = this.waitingReasons();
    const shown = [...open, ...ended].slice(offset, offset + limit);
    return { total: matches.length, counts, jobs: shown.map((job) => this.job(job, whyWaiting)) };
  }

  frames({ record, work }: FarmJob): FrameList {
    const { buckets, jobs } = this.store;
    return {
      all: jobs.frames(record.serial),
      started: work?.begunFrames ?? buckets.unfinishedFrames(record.serial),
      done: record.exposure === null ? [] : buckets.doneFrames(record.serial),
    };
  }

  worker(worker: WorkerRecord): FarmWorker {
    const { id, name, threads, bucketsDone, joinedAt, lastSeenAt } = worker;
    const [current] = this.tasks.of(worker);
    return {
      id,
      name,
      state: this.stateOf(worker),
      problem: worker.problem ?? worker.lastFailure ?? null,
      threads,
      samplesPerSecond: this.rateOf(worker),
      bucketsDone,
      task: current
        ? {
            kind: current.task.kind,
            job: current.task.job,
            jobName: current.job.record.name,
            ...("rect" in current.task && { frame: current.task.frame, rect: current.task.rect }),
            since: current.since,
          }
        : null,
      joinedAt,
      lastSeenAt,
    };
  }

  load(bucketsPerSecond: number): FarmSample {
    const capacity = this.dispatcher.capacity();
    const workers = this.registry.all().filter(({ isLost }) => !isLost);
    const unsliced = this.dispatcher.planner.runnable.reduce(
      (sum, { work }) => sum + (work?.bucketsLeft(capacity) ?? 1),
      0,
    );
    return {
      time: this.clock.now(),
      samplesPerSecond: workers.reduce((sum, worker) => sum + this.rateOf(worker), 0),
      bucketsPerSecond,
      queueDepth: this.tasks.waiting + unsliced,
      running: this.tasks.of("running").size,
      workers: workers.length,
    };
  }

  status(bucketsPerSecond: number): FarmStatus {
    const workers = this.registry.all();
    return {
      version: VERSION,
      problems: this.problems(),
      jobs: countByState(
        JOB_STATES,
        this.jobs.all().map(({ record }) => record.state),
      ),
      workers: countByState(
        WORKER_STATES,
        workers.map((worker) => this.stateOf(worker)),
      ),
      threads: workers.reduce((sum, { isLost, threads }) => sum + (isLost ? 0 : threads), 0),
      load: this.load(bucketsPerSecond),
      maxUploadBytes: this.store.assets.maxBytes,
    };
  }

  private shortage(): string | undefined {
    const present = this.registry.all().filter(({ isLost }) => !isLost);
    if (present.some((worker) => worker.takesWork && !worker.problem)) return undefined;
    if (present.length === 0) return "No workers are connected. Start one with `rayfarm worker`.";
    const troubled = present.find((worker) => worker.problem ?? worker.lastFailure);
    if (!troubled) return "No workers take work: all are draining.";
    return `No workers can take work. ${troubled.name} says: ${troubled.problem ?? troubled.lastFailure}`;
  }

  private stateOf(worker: WorkerRecord): WorkerState {
    if (worker.isLost) return "lost";
    if (worker.mode !== "work") return worker.mode;
    return this.tasks.of(worker).size > 0 ? "busy" : "idle";
  }

  /** That of its latest buckets, unless the oldest that it holds has already taken too long for that. */
  private rateOf(worker: WorkerRecord): number {
    const [oldest] = this.tasks.of(worker);
    if (oldest?.task.kind !== "trace") return 0;
    const samples = areaOf(oldest.task.rect) * (oldest.job.record.settings?.render.samples ?? 0);
    return Math.round(
      Math.min(worker.samplesPerSecond, (1000 * samples) / Math.max(1, this.clock.now() - oldest.since)),
    );
  }
}
