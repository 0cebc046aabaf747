import { areaOf } from "@rayfarm/image";
import { hasEnded, JOB_STATES, VERSION, WORKER_STATES } from "@rayfarm/protocol";
import type { FarmSample, FarmStatus, FarmWorker, FrameList, Job, JobPage, JobQuery } from "@rayfarm/protocol";
import type { Dispatcher } from "../dispatch/dispatcher.js";
import { isBucket } from "../dispatch/ledger.js";
import type { Member } from "../dispatch/member.js";
import type { Roster } from "../dispatch/roster.js";
import type { TaskQueue } from "../dispatch/task-queue.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { FULL_DISK } from "../refusal.js";
import type { Store } from "../store/store.js";

/** A job is not said to wait in the gap between two of its buckets. */
const GAP_MS = 3000;

/** Workers keep trying a full disk, so it has room again when none has been refused for this long. */
const FULL_DISK_MS = 2000;

function tally<State extends string>(states: readonly State[], found: State[]): Record<State, number> {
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
    private readonly roster: Roster,
    private readonly dispatcher: Dispatcher,
    private readonly queue: TaskQueue,
  ) {}

  /** Tells whether this is news. */
  noteFullDisk(): boolean {
    const isNews = Date.now() - this.diskFullAt > FULL_DISK_MS;
    this.diskFullAt = Date.now();
    return isNews;
  }

  problems(): string[] {
    const disk = Date.now() - this.diskFullAt < FULL_DISK_MS ? FULL_DISK : undefined;
    return [disk, this.queue.problem].filter((problem) => problem !== undefined);
  }

  /** Makes the function that says why a job waits, as things stand now. */
  waitingReasons(): (job: FarmJob) => string | null {
    const [problem] = this.problems();
    const shortage = this.shortage();
    const seated = this.dispatcher.scheduler.seated();
    return (job) => {
      const { state, priority } = job.record;
      if (!job.isRunnable) return state === "paused" ? "It is paused." : null;
      if (problem) return problem;
      for (const { worker } of job.assignments) if (worker) return null;
      if (shortage) return shortage;
      if (Date.now() - job.activeAt < GAP_MS) return null;
      if (priority < seated[0]?.record.priority) return "Jobs of a higher priority come first.";
      if (seated.length > 0 && !seated.includes(job)) return "Other jobs of its priority are having their turn.";
      return "It gets the next free worker.";
    };
  }

  job(job: FarmJob, whyWaiting = this.waitingReasons()): Job {
    const { id, name, state, progress, priority, error, settings, frameCount, framesDone } = job.record;
    const { coverFrame, revision, workerMs, createdAt, startedAt, endedAt } = job.record;
    const waiting = whyWaiting(job);
    const rate = waiting === null ? job.pace.rate : 0;
    const workers = new Set<Member>();
    for (const { worker } of job.assignments) if (worker) workers.add(worker);
    const samples = settings ? areaOf(settings.area) * settings.render.samples * frameCount : 0;
    return {
      id,
      name,
      state,
      progress,
      priority,
      waiting,
      error,
      settings,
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
    const matches = this.jobs
      .all()
      .filter(({ record }) => state === undefined || record.state === state)
      .filter(({ record }) => !text || record.id.startsWith(text) || record.name.toLowerCase().includes(text));
    const ended = matches.filter(({ record }) => hasEnded(record.state));
    const open = matches.filter(({ record }) => !hasEnded(record.state));
    open.sort((a, b) => b.record.priority - a.record.priority);
    ended.sort((a, b) => Number(b.record.endedAt) - Number(a.record.endedAt));
    const whyWaiting = this.waitingReasons();
    const shown = [...open, ...ended].slice(offset, offset + limit);
    return { total: matches.length, jobs: shown.map((job) => this.job(job, whyWaiting)) };
  }

  frames({ record, work }: FarmJob): FrameList {
    const { buckets, jobs } = this.store;
    return {
      all: jobs.frames(record.serial),
      started: work?.begunFrames ?? buckets.unfinishedFrames(record.serial),
      done: record.exposure === null ? [] : buckets.doneFrames(record.serial),
    };
  }

  worker(member: Member): FarmWorker {
    const { id, name, state, threads, bucketsDone, joinedAt, lastSeenAt } = member;
    const [current] = member.assignments;
    return {
      id,
      name,
      state,
      problem: member.complaint ?? member.lastFailure ?? null,
      threads,
      samplesPerSecond: rateOf(member),
      bucketsDone,
      task: current
        ? {
            kind: current.task.kind,
            job: current.task.job,
            jobName: current.job.record.name,
            ...(isBucket(current.task) && { frame: current.task.frame, rect: current.task.rect }),
            since: current.since,
          }
        : null,
      joinedAt,
      lastSeenAt,
    };
  }

  load(bucketsPerSecond: number): FarmSample {
    const { ledger, scheduler } = this.dispatcher;
    const capacity = this.dispatcher.capacity();
    const members = this.roster.all().filter(({ isLost }) => !isLost);
    const unsliced = scheduler.runnable.reduce((sum, { work }) => sum + (work?.bucketsLeft(capacity) ?? 1), 0);
    return {
      time: Date.now(),
      samplesPerSecond: members.reduce((sum, member) => sum + rateOf(member), 0),
      bucketsPerSecond,
      queueDepth: ledger.queued.size + unsliced,
      running: ledger.running,
      workers: members.length,
    };
  }

  status(bucketsPerSecond: number): FarmStatus {
    const members = this.roster.all();
    return {
      version: VERSION,
      problems: this.problems(),
      jobs: tally(
        JOB_STATES,
        this.jobs.all().map(({ record }) => record.state),
      ),
      workers: tally(
        WORKER_STATES,
        members.map(({ state }) => state),
      ),
      threads: members.reduce((sum, { isLost, threads }) => sum + (isLost ? 0 : threads), 0),
      load: this.load(bucketsPerSecond),
      maxUploadBytes: this.store.assets.maxBytes,
    };
  }

  private shortage(): string | undefined {
    const present = this.roster.all().filter(({ isLost }) => !isLost);
    if (present.some((member) => member.takesWork && !member.complaint)) return undefined;
    if (present.length === 0) return "No workers are connected. Start one with `rayfarm worker`.";
    const troubled = present.find((member) => member.complaint ?? member.lastFailure);
    if (!troubled) return "No workers take work: all are draining.";
    return `No workers can take work. ${troubled.name} says: ${troubled.complaint ?? troubled.lastFailure}`;
  }
}

/** That of its latest buckets, unless the oldest that it holds has already taken too long for that. */
function rateOf({ assignments: [oldest], samplesPerSecond }: Member): number {
  if (oldest?.task.kind !== "trace") return 0;
  const samples = areaOf(oldest.task.rect) * (oldest.job.record.settings?.render.samples ?? 0);
  return Math.round(Math.min(samplesPerSecond, (1000 * samples) / Math.max(1, Date.now() - oldest.since)));
}
