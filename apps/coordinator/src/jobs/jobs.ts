import { EventEmitter } from "node:events";
import { posix } from "node:path";
import { hasEnded, PRIORITY, VERSION, type JobAction, type JobRequest, type JobState } from "@rayfarm/protocol";
import type { JobSettings } from "@rayfarm/protocol";
import { printable } from "@rayfarm/scene/error";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { Refusal } from "../refusal.js";
import type { BucketFacts } from "../store/bucket-store.js";
import type { JobRecord } from "../store/job-store.js";
import type { Store } from "../store/store.js";
import { FarmJob } from "./farm-job.js";
import { ascending, identify, normalize } from "./identity.js";
import { JobWork } from "./job-work.js";

/** The states in which an action does something, and those in which it has nothing left to do. */
const ACTIONS: Record<JobAction, { from: JobState[]; needless: JobState[]; to: JobState }> = {
  pause: { from: ["queued", "rendering"], needless: ["paused"], to: "paused" },
  resume: { from: ["paused"], needless: ["queued", "rendering"], to: "queued" },
  cancel: { from: ["queued", "rendering", "paused"], needless: ["cancelled"], to: "cancelled" },
  retry: { from: ["failed", "cancelled"], needless: ["queued", "rendering"], to: "queued" },
};

const UNSTARTED = {
  version: VERSION,
  settings: null,
  exposure: null,
  frameCount: 0,
  framesDone: 0,
  coverFrame: null,
  progress: 0,
  workerMs: 0,
  revision: 0,
  startedAt: null,
} satisfies Partial<JobRecord>;

/** Every job, and the one owner of their states. */
export class Jobs extends EventEmitter<{
  /** Anything that people see of it. */
  changed: [FarmJob];
  /** Its state or priority, and so its claim on workers. */
  rescheduled: [FarmJob];
  removed: [FarmJob];
}> {
  /** Oldest first. */
  private readonly byId = new Map<string, FarmJob>();
  /** Submissions, removals and openings wait for the disk midway, and must not see each other half done. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly store: Store,
    private readonly log: Logger,
  ) {
    super();
  }

  async load(): Promise<void> {
    for (const record of await this.store.jobs.load()) {
      const job = new FarmJob(record);
      this.byId.set(record.id, job);
      if (record.state !== "done" && record.version !== VERSION) {
        // Pixels of two versions must not meet in one job.
        await this.store.jobs.clear(record.serial);
        this.update(job, UNSTARTED);
      }
      if (!hasEnded(record.state)) this.restoreWork(job);
    }
  }

  all(): FarmJob[] {
    return [...this.byId.values()];
  }

  get(id: string): FarmJob | undefined {
    return this.byId.get(id);
  }

  /** By its id, or the start of it. */
  find(typed: string): FarmJob {
    const id = typed.trim().toLowerCase();
    const exact = this.byId.get(id);
    const matches = exact ? [exact] : this.all().filter((job) => id !== "" && job.record.id.startsWith(id));
    if (matches.length === 1) return matches[0];
    if (matches.length === 0) throw new Refusal(404, `There is no job ${JSON.stringify(typed)}.`);
    throw new Refusal(400, `${matches.length} jobs have an id that starts with ${id}. Give more of it.`);
  }

  submit({ name, priority, bucket, ...request }: JobRequest): Promise<FarmJob> {
    const spec = normalize(request);
    const identity = identify(spec);
    return this.inTurn(async () => {
      const [missing] = await this.store.assets.missing(spec.files.map(({ hash }) => hash));
      if (missing !== undefined) throw new Refusal(409, `Upload the file with the hash ${missing} first.`);

      const known = this.byId.get(identity.id);
      if (known) {
        if (ACTIONS.retry.from.includes(known.record.state)) await this.act(known, "retry");
        if (priority !== undefined && !hasEnded(known.record.state)) await this.setPriority(known, priority);
        return known;
      }
      const fields = {
        ...identity,
        ...UNSTARTED,
        name:
          name ??
          printable(posix.basename(spec.entry) || "scene")
            .replaceAll("\n", " ")
            .slice(0, 255),
        priority: priority ?? PRIORITY.usual,
        bucket,
        state: "queued" as const,
        frameCount: spec.frames?.length ?? 0,
        error: null,
        createdAt: Date.now(),
        endedAt: null,
      };
      const job = new FarmJob(await this.store.jobs.create(fields, spec));
      this.byId.set(identity.id, job);
      this.announce(job);
      return job;
    });
  }

  async act(job: FarmJob, action: JobAction): Promise<void> {
    const { from, needless, to } = ACTIONS[action];
    const { id, state } = job.record;
    if (needless.includes(state)) return;
    if (!from.includes(state)) throw new Refusal(409, `Cannot ${action} job ${id}: its state is ${state}.`);
    this.update(job, { state: to, error: null, endedAt: hasEnded(to) ? Date.now() : null });
    if (!job.work && job.isRunnable) this.restoreWork(job);
    this.announce(job);
    this.endIfComplete(job);
    await this.store.database.sync();
  }

  async setPriority(job: FarmJob, priority: number): Promise<void> {
    this.update(job, { priority });
    this.announce(job);
    await this.store.database.sync();
  }

  remove(job: FarmJob): Promise<void> {
    return this.inTurn(async () => {
      if (this.byId.get(job.record.id) !== job) return;
      this.byId.delete(job.record.id);
      if (!hasEnded(job.record.state)) job.record.state = "cancelled";
      this.announce(job, "removed");
      this.emit("removed", job);
      await this.store.buckets.idle();
      await this.store.jobs.remove(job.record.serial);
    });
  }

  /** Takes the settings and frames that a worker found. */
  open(job: FarmJob, settings: JobSettings, found: number[]): Promise<void> {
    const isWanted = (): boolean => !job.record.settings && !hasEnded(job.record.state);
    return this.inTurn(async () => {
      if (!isWanted()) return;
      const frames = ascending(found);
      await this.borrowFrames(job, frames);
      if (!isWanted()) return;
      const { exposure } = settings.output;
      this.store.jobs.setFrames(job.record.serial, frames);
      this.update(job, { settings, frameCount: frames.length, exposure: exposure === "auto" ? null : exposure });
      this.restoreWork(job);
    });
  }

  setExposure(job: FarmJob, exposure: number): void {
    if (!job.work || job.record.exposure !== null) return;
    this.update(job, { exposure });
    this.noteProgress(job);
  }

  /** A worker has started one of its tasks. */
  begin(job: FarmJob): void {
    job.activeAt = Date.now();
    if (job.record.state === "queued") {
      this.updateInPassing(job, { state: "rendering", startedAt: job.record.startedAt ?? Date.now() });
    }
    this.emit("changed", job);
  }

  /** Counts a bucket that is on the disk. */
  finishBucket(job: FarmJob, frame: number, facts: BucketFacts): void {
    job.activeAt = Date.now();
    job.record.workerMs += facts.ms;
    if (job.work?.finish(frame, facts)) this.finishFrame(job, frame);
    this.noteProgress(job);
    job.pace.mark(job.record.progress);
  }

  fail(job: FarmJob, reason: string): void {
    if (hasEnded(job.record.state)) return;
    this.updateInPassing(job, { state: "failed", error: printable(reason), endedAt: Date.now() });
    this.announce(job);
  }

  isFrameDone(job: FarmJob, frame: number): boolean {
    return job.record.exposure !== null && this.store.buckets.isDone(job.record.serial, frame);
  }

  /** Takes over the frames that jobs of the same scene and settings have finished. */
  private async borrowFrames({ record }: FarmJob, frames: number[]): Promise<void> {
    const { buckets } = this.store;
    const wanted = new Set(frames);
    for (const frame of buckets.doneFrames(record.serial)) wanted.delete(frame);
    for (const { record: other } of this.all()) {
      if (other.sceneKey !== record.sceneKey || other.version !== VERSION) continue;
      for (const frame of buckets.doneFrames(other.serial).filter((frame) => wanted.delete(frame))) {
        await buckets.share(other.serial, record.serial, frame).catch((err: unknown) => {
          this.log.warn({ job: record.id, frame, err }, "Cannot share a finished frame, so it is rendered again");
        });
      }
    }
  }

  /** Works out from the disk what is left to do. */
  private restoreWork(job: FarmJob): void {
    const { serial, settings, bucket } = job.record;
    if (!settings) return;
    const { buckets, jobs } = this.store;
    const done = new Set(buckets.doneFrames(serial));
    const left = jobs.frames(serial).filter((frame) => !done.has(frame));
    const work = (job.work = new JobWork(settings, left, bucket));
    for (const frame of buckets.unfinishedFrames(serial)) {
      for (const facts of buckets.list(serial, frame)) if (work.finish(frame, facts)) this.finishFrame(job, frame);
    }
    this.noteProgress(job);
  }

  private finishFrame(job: FarmJob, frame: number): void {
    try {
      this.store.buckets.markDone(job.record.serial, frame);
      this.store.jobs.save(job.record);
      this.log.debug({ job: job.record.id, frame }, "Frame done");
    } catch (err) {
      // Its buckets are stored, so the frame is found to be done again when the disk has room for the note.
      job.work = undefined;
      this.log.error({ job: job.record.id, frame, err }, "Cannot note a finished frame");
    }
  }

  /** Picks up the jobs that a full disk interrupted. */
  recover(): void {
    for (const job of this.byId.values()) if (job.isRunnable && !job.work) this.restoreWork(job);
  }

  private noteProgress(job: FarmJob): void {
    const { record, work } = job;
    if (!work) return;
    const finished = record.frameCount - work.framesLeft;
    record.framesDone = record.exposure === null ? 0 : finished;
    record.progress = Math.min(1, (finished + work.partialFrames) / record.frameCount);
    record.coverFrame = work.firstFrame ?? this.store.jobs.frames(record.serial)[0];
    job.revise();
    this.emit("changed", job);
    this.endIfComplete(job);
  }

  private endIfComplete(job: FarmJob): void {
    if (job.work?.framesLeft !== 0 || job.record.exposure === null || hasEnded(job.record.state)) return;
    this.updateInPassing(job, { state: "done", endedAt: Date.now() });
    this.announce(job);
  }

  /** Changes nothing unless the disk takes it. */
  private update(job: FarmJob, changes: Partial<JobRecord>): void {
    if (this.byId.get(job.record.id) !== job) throw new Refusal(404, `Job ${job.record.id} was removed.`);
    this.store.jobs.save({ ...job.record, ...changes });
    Object.assign(job.record, changes);
  }

  /** For changes that a restart would arrive at again. */
  private updateInPassing(job: FarmJob, changes: Partial<JobRecord>): void {
    Object.assign(job.record, changes);
    try {
      this.store.jobs.save(job.record);
    } catch (err) {
      this.log.error({ job: job.record.id, err }, "Cannot store a job's state");
    }
  }

  private announce(job: FarmJob, news: string = job.record.state): void {
    const { id, name, state, priority, error } = job.record;
    this.log.info({ job: id, jobName: name, priority, reason: error ?? undefined }, `Job ${news}`);
    if (!job.isRunnable) job.pace.reset();
    this.emit("rescheduled", job);
    if (hasEnded(state)) {
      job.work = job.preview = undefined;
      job.servedBy.clear();
    }
    this.emit("changed", job);
  }
}
