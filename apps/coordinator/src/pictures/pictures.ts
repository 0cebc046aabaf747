import { open, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { Readable } from "node:stream";
import type { Rect } from "@rayfarm/core/tile";
import { areaOf, restampExr, whyTooLarge, type Blankness, type FileFormat } from "@rayfarm/image";
import { encodeLive, type LiveHeader, type PictureQuery } from "@rayfarm/protocol";
import { PREVIEW_SAMPLES, PREVIEW_SIZE } from "@rayfarm/protocol/worker";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { HttpError } from "../http-error.js";
import type { Store } from "../store/store.js";
import type { TaskTable } from "../tasks/task-table.js";
import { Compactor } from "./compactor.js";
import type { FrameEncoder, FrameSource, LiveRequest } from "./frame-encoder.js";
import { passesOf } from "./passes.js";
import { PictureThreads } from "./picture-threads.js";

const MOST_ENCODERS = 4;

/** A frame of fewer samples than this is done too soon to need a preview. */
const PREVIEW_WORTH = 16 * PREVIEW_SIZE * PREVIEW_SIZE * PREVIEW_SAMPLES;

type Stored = Awaited<ReturnType<FrameEncoder["live"]>>;

/** A cache that also makes those who ask at the same time share one answer. */
function sharedAnswers<T extends object>(bytesOf: (value: T) => number): LRUCache<string, T, () => Promise<T>> {
  return new LRUCache({
    max: 5000,
    maxSize: 32 << 20,
    sizeCalculation: bytesOf,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: make }) => make(),
  });
}

/** Jobs' pictures in every form. Downloads have threads of their own, so a long one never holds up a page. */
export class Pictures {
  private readonly encoders: PictureThreads;
  private readonly viewer: PictureThreads;
  private readonly compactor: Compactor;
  private readonly lutHashes = new WeakMap<FarmJob, string>();
  private readonly thumbnails = sharedAnswers<Uint8Array>((png) => png.length);
  private readonly patches = sharedAnswers<Stored>(({ patches, buckets }) =>
    patches.reduce((sum, patch) => sum + patch.length, 200 * (buckets.length + 1)),
  );

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    onFullDisk: () => void,
    clock: Clock,
    log: Logger,
  ) {
    this.encoders = new PictureThreads(store.buckets, Math.min(MOST_ENCODERS, availableParallelism()));
    this.viewer = new PictureThreads(store.buckets, 1);
    this.compactor = new Compactor(store, jobs, (job, frame) => this.sourceOf(job, frame), onFullDisk, clock, log);
    jobs.on("rescheduled", () => this.encoders.warmUp());
  }

  /** Encodes a finished frame. It waits on the disk while it is sent, or in memory if there is no room. */
  async download(
    job: FarmJob,
    frame: number,
    { format, half, bitDepth, quality }: Required<Omit<PictureQuery, "quality">> & PictureQuery,
  ): Promise<{ stream: Readable; bytes: number }> {
    const source = this.finishedSourceOf(job, frame);
    const type: FileFormat =
      format === "png"
        ? { type: format, depth: bitDepth }
        : format === "exr"
          ? { type: format, half }
          : { type: format, quality };
    const misfit = whyTooLarge(type.type, source.settings.area);
    if (misfit) throw new HttpError(400, misfit);
    const { render, area, fps } = source.settings;
    // Frames with the same content share one stored EXR, so what tells them apart is added as each is sent.
    const content = format === "exr" ? this.store.frames.metadataOf({ job: source.serial, frame }) : undefined;
    source.metadata = content && { frame, fps, content };
    const send = async (path: string): Promise<{ stream: Readable; bytes: number }> => {
      const file = await open(path);
      return { bytes: (await file.stat()).size, stream: file.createReadStream({ highWaterMark: 1 << 20 }) };
    };
    if (format === "exr" && !half) {
      await this.compactor.compact(job, frame, this.encoders);
      const stored = await restampExr(source.exrPath ?? "", {
        settings: render,
        region: area,
        metadata: source.metadata,
      }).catch(() => undefined);
      if (stored) return stored;
    }
    const path = this.store.folder.scratchFile();
    try {
      if (await this.encoders.run((thread) => thread.encode(source, type, path))) return await send(path);
      await rm(path, { force: true });
      const chunks = (await this.encoders.run((thread) => thread.encode(source, type))) ?? [];
      return {
        bytes: chunks.reduce((sum, chunk) => sum + chunk.length, 0),
        stream: Readable.from(chunks, { objectMode: false }),
      };
    } finally {
      await rm(path, { force: true });
    }
  }

  blankness(job: FarmJob, frame: number): Promise<Blankness | undefined> {
    return this.compactor.judge(job, this.finishedSourceOf(job, frame), this.encoders);
  }

  noisy(job: FarmJob, frame: number, rect: Rect): Promise<Float32Array> {
    const source = this.sourceOf(job, frame);
    if (!job.work?.isTraced(frame)) throw new HttpError(409, `Frame ${frame} is not waiting to be denoised.`);
    return this.encoders.run((thread) => thread.noisy(source, rect));
  }

  async thumbnail(job: FarmJob, size: number, frame = job.record.coverFrame ?? 0): Promise<Uint8Array> {
    const source = this.sourceOf(job, frame);
    const { record, work } = job;
    const { render } = source.settings;
    const isFirst = work?.framesLeft === record.frameCount && frame === work.firstFrame;
    if (isFirst && areaOf(render) * render.samples > PREVIEW_WORTH) job.preview ??= "wanted";
    const preview = isFirst && job.preview !== "wanted" ? job.preview : undefined;
    return this.thumbnails.forceFetch(`${this.versionOf(job, frame)} ${size}`, {
      context: () => this.viewer.run((thread) => thread.thumbnail(source, size, preview)),
    });
  }

  async live(job: FarmJob, frame: number, query: LiveRequest): Promise<Uint8Array> {
    const source = this.sourceOf(job, frame);
    if (query.pass !== undefined && !passesOf(source.settings.render).has(query.pass)) {
      throw new HttpError(404, `Job ${job.record.id} has no pass ${JSON.stringify(query.pass)}.`);
    }
    const done = this.jobs.isFrameDone(job, frame);
    // Pixels sent before the exposure is metered would stay wrong on the page.
    const { patches, ...stored } =
      job.record.exposure === null
        ? { cursor: query.after, more: false, buckets: [], patches: [] }
        : await this.patches.forceFetch(`${this.versionOf(job, frame)} ${JSON.stringify(query)}`, {
            context: () => this.viewer.run((thread) => thread.live(source, query)),
          });
    const running: LiveHeader["running"] = [];
    for (const { task, worker } of this.tasks.of(job)) {
      if (worker && "rect" in task && task.frame === frame) {
        running.push({ kind: task.kind, rect: task.rect, worker: worker.name });
      }
    }
    return encodeLive({ ...stored, done, running }, patches);
  }

  async close(): Promise<void> {
    await Promise.all([this.compactor.close(), this.encoders.close(), this.viewer.close()]);
  }

  /** Changes whenever the frame's pixels may have. */
  private versionOf(job: FarmJob, frame: number): string {
    return `${job.record.serial} ${frame} ${this.jobs.isFrameDone(job, frame) ? "done" : job.record.revision}`;
  }

  private finishedSourceOf(job: FarmJob, frame: number): FrameSource {
    const { id, state } = job.record;
    const source = this.sourceOf(job, frame);
    if (this.jobs.isFrameDone(job, frame)) return source;
    throw new HttpError(409, `Frame ${frame} of job ${id} is not done; the job's state is ${state}.`);
  }

  private sourceOf(job: FarmJob, frame: number): FrameSource {
    const { id, serial, settings, exposure, coverFrame } = job.record;
    if (!settings) throw new HttpError(404, `Job ${id} has no pictures yet: no worker has opened its scene.`);
    const isDone = this.store.buckets.isDone(serial, frame);
    const isKnown = frame === coverFrame || isDone;
    if (!isKnown && !this.store.jobs.frames(serial).includes(frame)) {
      throw new HttpError(404, `Job ${id} has no frame ${frame}.`);
    }
    const [path, lutPath] = [this.store.folder.pixels(serial, frame), this.lutPathOf(job)];
    const exrPath = isDone ? this.store.folder.exr(serial, frame) : undefined;
    return { serial, frame, settings, exposure: exposure ?? 0, path, exrPath, lutPath };
  }

  private lutPathOf(job: FarmJob): string | undefined {
    const { id, serial, settings } = job.record;
    const name = settings?.output.lut?.file;
    if (name === undefined) return undefined;
    const hash = this.lutHashes.get(job) ?? this.store.jobs.spec(serial).files.find((file) => file.name === name)?.hash;
    if (hash === undefined) throw new HttpError(404, `The LUT of job ${id} is not among its files.`);
    this.lutHashes.set(job, hash);
    return this.store.assets.path(hash);
  }
}
