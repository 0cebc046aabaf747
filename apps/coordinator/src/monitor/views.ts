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
import { blankWarnings } from "@rayfarm/render/blank";
import { printable } from "@rayfarm/scene/error";
import type { Clock } from "../clock.js";
import type { DiskSpace } from "../jobs/disk-space.js";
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
import { secondsLeftOf } from "./time-left.js";

/** A job is not said to wait in the gap between two of its buckets. */
const GAP_MS = 3000;

/** Workers keep trying a full disk, so it has room again when none has been refused for this long. */
const FULL_DISK_MS = 2000;

/** This many restarts of late are a problem. */
const MANY_RESTARTS = 2;

const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(2)} GiB`;

function countByState<State extends string>(states: readonly State[], found: State[]): Record<State, number> {
  const counts = Object.fromEntries(states.map((state) => [state, 0])) as Record<State, number>;
  for (const state of found) counts[state]++;
  return counts;
}

/** Describes the farm in the API's terms. */
export class Views {
  private diskFullAt = -Infinity;
  private readonly blankLines = new WeakMap<FarmJob, { count: number; lines: string[] }>();

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    private readonly registry: WorkerRegistry,
    private readonly dispatcher: Dispatcher,
    private readonly queue: TaskQueue,
    private readonly disk: DiskSpace,
    private readonly clock: Clock,
  ) {}

  /** Tells whether this is news. */
  noteFullDisk(): boolean {
    const isNews = this.clock.now() - this.diskFullAt > FULL_DISK_MS;
    this.diskFullAt = this.clock.now();
    this.disk.noteFull();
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
      const most = job.neededBytes > 0 ? (this.dispatcher.capacity().memoryBytes ?? Infinity) : Infinity;
      if (job.neededBytes > most) {
        return `It needs a worker with ${gibibytes(job.neededBytes)} of memory, and the largest has ${gibibytes(most)}.`;
      }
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
      owner: job.record.owner ?? null,
      state,
      step: this.stepOf(job),
      steps: job.work?.stepsLeft.map(({ kind, frames }) => ({ kind, progress: 1 - frames / frameCount })) ?? [],
      progress,
      priority,
      waiting,
      error,
      canRetry: state === "cancelled" || (state === "failed" && !(isSceneAtFault && version === VERSION)),
      warnings: [
        ...(settings?.warnings.map(printable) ?? []),
        ...this.blankWarningsOf(job),
        ...this.disk.warningsFor(job),
      ],
      settings,
      passes: settings ? [...passesOf(settings.render).keys()] : [],
      frameCount,
      framesDone,
      failedFrames: job.record.failed?.frames ?? [],
      coverFrame,
      revision,
      workers: workers.size,
      samplesPerSecond: Math.round(rate * samples),
      secondsLeft: waiting === null ? secondsLeftOf(job, this.tasks.of(job), this.clock.now()) : null,
      workerSeconds: workerMs / 1000,
      samplesTraced: job.record.samplesTraced ?? 0,
      bytes: job.bytes,
      removeAt: job.removeAt,
      createdAt,
      startedAt,
      endedAt,
    };
  }

  page({ state, search = "", offset = 0, limit = Infinity }: JobQuery): JobPage {
    const text = search.trim().toLowerCase();
    const found = this.jobs
      .all()
      .filter(
        ({ record }) =>
          !text ||
          record.id.startsWith(text) ||
          record.name.toLowerCase().includes(text) ||
          record.owner?.toLowerCase() === text,
      );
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
    const restarts = this.registry.history.restartsOf(name);
    const unsteady = restarts >= MANY_RESTARTS ? `It has restarted ${restarts} times in the last 10 minutes.` : null;
    return {
      id,
      name,
      state: this.stateOf(worker),
      problem: worker.problem ?? worker.lastFailure ?? unsteady,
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
      memoryBytes: worker.memoryBytes,
      restarts,
      history: this.registry.history.of(name),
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
      disk: this.disk.figures(),
    };
  }

  private stepOf(job: FarmJob): Job["step"] {
    const counts = new Map<Job["step"], number>([[null, 0]]);
    for (const { task, worker } of this.tasks.of(job)) {
      const step = task.kind === "preview" ? "trace" : task.kind;
      if (worker) counts.set(step, (counts.get(step) ?? 0) + 1);
    }
    return [...counts].sort((a, b) => b[1] - a[1])[0][0];
  }

  private blankWarningsOf(job: FarmJob): string[] {
    const { blanks, record } = job;
    const known = this.blankLines.get(job);
    if (blanks.size === 0 || !record.settings) return [];
    if (known?.count === blanks.size) return known.lines;
    const frames = this.store.jobs.frames(record.serial);
    const lines = blankWarnings(blanks, { label: record.name, frames, output: record.settings.output });
    this.blankLines.set(job, { count: blanks.size, lines });
    return lines;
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
