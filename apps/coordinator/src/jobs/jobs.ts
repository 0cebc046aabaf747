import { EventEmitter } from "node:events";
import { posix } from "node:path";
import type { Tile } from "@rayfarm/core/tile";
import type { Blankness } from "@rayfarm/image";
import { hasEnded, PRIORITY, VERSION, type JobAction, type JobRequest } from "@rayfarm/protocol";
import type { JobSettings } from "@rayfarm/protocol";
import type { Task } from "@rayfarm/protocol/worker";
import { BUILD } from "@rayfarm/render/build";
import { MOST_FAILURES_AT_START, statedExposure, whyFramesFailed } from "@rayfarm/render/steps";
import { printable } from "@rayfarm/scene/error";
import pLimit from "p-limit";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import { HttpError } from "../http-error.js";
import type { BucketRecord, FramePlace } from "../store/bucket-store.js";
import type { JobRecord } from "../store/job-store.js";
import type { Store } from "../store/store.js";
import { FarmJob } from "./farm-job.js";
import { ascending, identify, normalize } from "./identity.js";
import { isSatisfied, nextJobState, type JobEvent } from "./job-state.js";
import { FrameHolders } from "./frame-holders.js";
import { JobWork } from "./job-work.js";

const UNSTARTED = {
  version: VERSION,
  build: BUILD,
  settings: null,
  exposure: null,
  frameCount: 0,
  framesDone: 0,
  coverFrame: null,
  progress: 0,
  workerMs: 0,
  samplesTraced: 0,
  failed: undefined,
  revision: 0,
  startedAt: null,
} satisfies Partial<JobRecord>;

/** Every job, and the one owner of their states. */
export class Jobs extends EventEmitter<{
  /** Anything that people see of it. */
  changed: [FarmJob];
  /** Its state or priority, and so its claim on workers. */
  rescheduled: [FarmJob];
  /** Its rows and files are still there. */
  removed: [FarmJob];
  /** More of its frames can be downloaded. */
  framesDone: [FarmJob];
  /** A frame needs no more work, though its buckets were not all stored. */
  frameDropped: [FarmJob, frame: number];
}> {
  /** Oldest first. */
  private readonly byId = new Map<string, FarmJob>();
  /** Submissions, removals and openings wait for the disk midway, and must not see each other half done. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    super();
  }

  async load(): Promise<void> {
    for (const record of await this.store.jobs.load()) {
      const error = record.error && printable(record.error);
      const job = new FarmJob({ ...record, name: printable(record.name), error });
      this.byId.set(record.id, job);
      job.pixelBytes = await this.store.frames.pixelBytes(record.serial);
      if (job.isRunnable) await this.dropOtherVersion(job);
      if (hasEnded(record.state)) continue;
      // The record is not saved with each bucket.
      if (job.record.version === VERSION) assign(job, this.store.buckets.totals(record.serial));
      this.restoreWork(job);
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
    if (matches.length === 0) throw new HttpError(404, `There is no job ${JSON.stringify(typed)}.`);
    throw new HttpError(400, `${matches.length} jobs have an id that starts with ${id}. Give more of it.`);
  }

  submit({ name, priority, bucket, keepSeconds, notify, ...request }: JobRequest, owner?: string): Promise<FarmJob> {
    const spec = normalize(request);
    const identity = identify(spec, owner);
    return this.inTurn(async () => {
      const [missing] = await this.store.assets.missing(spec.files.map(({ hash }) => hash));
      if (missing !== undefined) throw new HttpError(409, `Upload the file with the hash ${missing} first.`);

      const known = this.byId.get(identity.id);
      if (known) {
        if (nextJobState(known.record.state, "retry")) await this.act(known, "retry");
        if (priority !== undefined && !hasEnded(known.record.state)) await this.setPriority(known, priority);
        if (keepSeconds !== undefined) this.amend(known, { keepSeconds });
        if (notify !== undefined) this.amend(known, { notify, notifiedOf: undefined });
        return known;
      }
      const fields = {
        ...identity,
        ...UNSTARTED,
        name: name ?? (printable(posix.basename(spec.entry)).replaceAll("\n", " ").slice(0, 255) || "scene"),
        priority: priority ?? PRIORITY.usual,
        bucket,
        owner,
        keepSeconds,
        notify,
        state: "queued" as const,
        frameCount: spec.frames?.length ?? 0,
        error: null,
        createdAt: this.clock.now(),
        endedAt: null,
      };
      const job = new FarmJob(await this.store.jobs.create(fields, spec));
      this.byId.set(identity.id, job);
      this.announce(job);
      return job;
    });
  }

  async act(job: FarmJob, action: JobAction): Promise<void> {
    const { id, state, version } = job.record;
    if (isSatisfied(state, action)) return;
    const next = nextJobState(state, action);
    if (!next) throw new HttpError(409, `Cannot ${action} job ${id}: its state is ${state}.`);
    if (next === "queued" && version !== VERSION) await this.inTurn(() => this.dropOtherVersion(job));
    this.transition(job, action);
    this.endIfComplete(job);
    await this.store.database.sync();
  }

  async setPriority(job: FarmJob, priority: number): Promise<void> {
    this.update(job, { priority });
    this.announce(job);
    await this.store.database.sync();
  }

  /** For what has no bearing on its work. */
  amend(job: FarmJob, changes: Pick<JobRecord, "keepSeconds" | "notify" | "notifiedOf">): void {
    this.update(job, changes);
    this.emit("changed", job);
  }

  remove(job: FarmJob): Promise<void> {
    return this.inTurn(async () => {
      if (this.byId.get(job.record.id) !== job) return;
      this.byId.delete(job.record.id);
      this.transition(job, "cancel");
      this.log.info({ job: job.record.id }, "Job removed");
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
      this.store.jobs.setFrames(job.record.serial, frames);
      this.update(job, { settings, frameCount: frames.length, exposure: statedExposure(settings.output) });
      this.restoreWork(job);
      this.emit("framesDone", job);
    });
  }

  setExposure(job: FarmJob, exposure: number): void {
    if (!job.work || job.record.exposure !== null) return;
    this.update(job, { exposure });
    this.noteProgress(job);
    this.emit("framesDone", job);
  }

  setPreview(job: FarmJob, preview: Tile): void {
    job.preview = preview;
    this.revise(job);
  }

  noteBlank(job: FarmJob, frame: number, blankness: Blankness): void {
    job.blanks.set(frame, blankness);
    this.emit("changed", job);
  }

  /** A worker has started one of its tasks. */
  start(job: FarmJob, kind: Task["kind"]): void {
    job.activeAt = this.clock.now();
    if (kind === "trace" || kind === "denoise") {
      if (!job.rate.isStarted) markRates(job);
    }
    this.transition(job, "start");
    this.emit("changed", job);
  }

  /** Counts a bucket that is on the disk. */
  finishBucket(job: FarmJob, frame: number, info: BucketRecord): void {
    job.activeAt = this.clock.now();
    const { workerMs, samplesTraced = 0 } = job.record;
    assign(job, { workerMs: workerMs + info.ms, samplesTraced: samplesTraced + (info.samples ?? 0) });
    job.threadMs += info.ms * info.threads;
    if (job.work?.finish(frame, info)) this.finishFrame(job, frame);
    this.noteProgress(job);
    markRates(job);
  }

  /** Takes over a finished frame of any job. False if that cannot be done, so that it is rendered. */
  async shareFrame(job: FarmJob, frame: number, from: FramePlace): Promise<boolean> {
    const { id, serial } = job.record;
    try {
      await this.store.frames.share(from, { job: serial, frame });
    } catch (err) {
      this.log.warn({ job: id, frame, err }, "Cannot share a finished frame, so it is rendered again");
      return false;
    }
    if (job.work?.drop(frame)) {
      this.noteProgress(job);
      this.emit("framesDone", job);
    }
    return true;
  }

  /** The job goes on with its other frames, and fails when they are done. */
  failFrame(job: FarmJob, frame: number, reason: string, isSceneAtFault: boolean): void {
    const { frameCount, failed = { frames: [], reason, isSceneAtFault } } = job.record;
    if (frameCount === 1) return this.fail(job, reason, isSceneAtFault);
    if (!job.work?.drop(frame)) return;
    const frames = ascending([...failed.frames, frame]);
    this.updateEvenIfFull(job, {
      failed: {
        frames,
        reason: frames[0] === frame ? reason : failed.reason,
        isSceneAtFault: isSceneAtFault && failed.isSceneAtFault,
      },
    });
    this.log.warn({ job: job.record.id, frame, reason }, "Frame failed");
    this.emit("frameDropped", job, frame);
    this.noteProgress(job);
    if (frames.length >= MOST_FAILURES_AT_START && job.record.progress === 0) this.failForFrames(job);
  }

  fail(job: FarmJob, reason: string, isSceneAtFault = false): void {
    this.transition(job, "fail", printable(reason), isSceneAtFault);
  }

  isFrameDone(job: FarmJob, frame: number): boolean {
    return job.record.exposure !== null && this.store.buckets.isDone(job.record.serial, frame);
  }

  /** The only place where a job's state changes: it is stored, logged and announced. Other events are ignored. */
  private transition(job: FarmJob, event: JobEvent, error: string | null = null, isSceneAtFault = false): void {
    const state = nextJobState(job.record.state, event);
    if (!state) return;
    const now = this.clock.now();
    const startedAt = job.record.startedAt ?? (event === "start" ? now : null);
    const failed = event === "retry" ? undefined : job.record.failed;
    const changes = { state, error, isSceneAtFault, failed, startedAt, endedAt: hasEnded(state) ? now : null };

    if (event === "start" || event === "finish" || event === "fail") this.updateEvenIfFull(job, changes);
    else if (this.byId.get(job.record.id) !== job && event === "cancel") assign(job, changes);
    else this.update(job, changes);

    if (state === "queued" && !job.work) this.restoreWork(job);
    if (event !== "start") this.announce(job);
  }

  /** Pixels of two versions must not meet in one job. Until it is to run again, it keeps what it has. */
  private async dropOtherVersion(job: FarmJob): Promise<void> {
    if (job.record.version === VERSION) return;
    await this.store.jobs.clear(job.record.serial);
    Object.assign(job, { work: undefined, compactedBytes: 0, pixelBytes: new Map() });
    job.blanks.clear();
    this.update(job, UNSTARTED);
  }

  /** Takes over the frames that jobs of the same scene and settings have finished, with no worker loading them. */
  private async borrowFrames(job: FarmJob, frames: number[]): Promise<void> {
    const { record } = job;
    const { buckets } = this.store;
    const wanted = new Set(frames);
    for (const frame of buckets.doneFrames(record.serial)) wanted.delete(frame);
    for (const { record: other } of this.all()) {
      if (other.sceneKey !== record.sceneKey || other.build !== BUILD) continue;
      for (const frame of buckets.doneFrames(other.serial).filter((frame) => wanted.delete(frame))) {
        await this.shareFrame(job, frame, { job: other.serial, frame });
      }
    }
  }

  /** Works out from the disk what is left to do. */
  private restoreWork(job: FarmJob): void {
    const { serial, settings, bucket } = job.record;
    if (!settings) return;
    const { buckets, jobs } = this.store;
    const done = new Set([...buckets.doneFrames(serial), ...(job.record.failed?.frames ?? [])]);
    const left = jobs.frames(serial).filter((frame) => !done.has(frame));
    const work = (job.work = new JobWork(settings, left, bucket));
    for (const frame of buckets.unfinishedFrames(serial)) {
      for (const info of buckets.list(serial, frame)) if (work.finish(frame, info)) this.finishFrame(job, frame);
    }
    this.noteProgress(job);
  }

  private finishFrame(job: FarmJob, frame: number): void {
    try {
      this.store.buckets.markDone(job.record.serial, frame);
      this.store.jobs.save(job.record);
      this.log.debug({ job: job.record.id, frame }, "Frame done");
      this.emit("framesDone", job);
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
    const finished = record.frameCount - work.framesLeft - (record.failed?.frames.length ?? 0);
    assign(job, {
      framesDone: record.exposure === null ? 0 : finished,
      progress: Math.min(1, (finished + work.partialFrames) / record.frameCount),
      coverFrame: work.firstFrame ?? this.store.jobs.frames(record.serial)[0],
    });
    this.revise(job);
    this.endIfComplete(job);
  }

  private endIfComplete(job: FarmJob): void {
    if (job.work?.framesLeft !== 0 || job.record.exposure === null) return;
    if (job.record.failed) this.failForFrames(job);
    else this.transition(job, "finish");
  }

  private failForFrames(job: FarmJob): void {
    const { frames = [], reason = "", isSceneAtFault } = job.record.failed ?? {};
    this.fail(job, whyFramesFailed(new Map(frames.map((frame) => [frame, reason]))), isSceneAtFault);
  }

  /** Notes that its pictures have changed. The clock keeps revisions rising across a restart. */
  private revise(job: FarmJob): void {
    assign(job, { revision: Math.max(job.record.revision + 1, this.clock.now()) });
    this.emit("changed", job);
  }

  /** Changes nothing unless the disk takes it. */
  private update(job: FarmJob, changes: Partial<JobRecord>): void {
    if (this.byId.get(job.record.id) !== job) throw new HttpError(404, `Job ${job.record.id} was removed.`);
    this.store.jobs.save({ ...job.record, ...changes });
    assign(job, changes);
  }

  /** For changes that a restart would arrive at again. */
  private updateEvenIfFull(job: FarmJob, changes: Partial<JobRecord>): void {
    assign(job, changes);
    try {
      this.store.jobs.save(job.record);
    } catch (err) {
      this.log.error({ job: job.record.id, err }, "Cannot store a job's state");
    }
  }

  private announce(job: FarmJob): void {
    const { id, name, state, priority, error } = job.record;
    this.log.info({ job: id, jobName: name, priority, reason: error ?? undefined }, `Job ${state}`);
    if (!job.isRunnable) for (const rate of [job.rate, job.threadRate]) rate.reset();
    this.emit("rescheduled", job);
    if (hasEnded(state)) {
      job.work = job.preview = undefined;
      job.servedBy.clear();
      job.holders = new FrameHolders();
      job.neededBytes = 0;
    }
    this.emit("changed", job);
  }
}

function markRates(job: FarmJob): void {
  job.rate.mark(job.record.progress, job.activeAt);
  job.threadRate.mark(job.threadMs, job.activeAt);
}

/** In memory only. */
function assign(job: FarmJob, changes: Partial<JobRecord>): void {
  Object.assign(job.record, changes);
}
