import { EventEmitter } from "node:events";
import { areaOf, intersect, rectOf } from "@rayfarm/image";
import { VERSION } from "@rayfarm/protocol";
import { sha256, type SetupResult } from "@rayfarm/protocol/worker";
import { channelCountAfter, type Bucket } from "@rayfarm/render/steps";
import { decodeSums, type SumsStore } from "@rayfarm/render/sums";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import { cellCountOf } from "../jobs/cell-grid.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { FULL_DISK, HttpError } from "../http-error.js";
import { overlap } from "../scheduling/speculation.js";
import type { BucketRecord, BucketStore } from "../store/bucket-store.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import type { Dispatcher } from "./dispatcher.js";
import type { TaskTable } from "./task-table.js";

const FLOAT_BYTES = 4;

export interface Upload extends Bucket {
  task: string;
  ms: number;
  loadMs: number;
  samples: number;
  key?: string;
  hash: string;
  /** The pixels, and then this many bytes of sums. */
  body: Uint8Array;
  sumsBytes: number;
}

/** Checks and takes in what workers send. Anything may come twice; the first wins. */
export class Results extends EventEmitter<{ stored: [BucketRecord]; repeated: []; loaded: [] }> {
  constructor(
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    private readonly dispatcher: Pick<Dispatcher, "refill">,
    private readonly buckets: BucketStore,
    private readonly sums: SumsStore,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    super();
  }

  /** Resolves once the pixels are durable, whether from this upload or an earlier one. */
  async bucket(worker: WorkerRecord, job: FarmJob, upload: Upload): Promise<void> {
    const { kind, frame, rect, ms, samples, key, body } = upload;
    const pixels = body.subarray(0, Math.max(0, body.length - upload.sumsBytes));
    const { settings, serial, id, state } = job.record;
    if (!settings) throw new HttpError(409, "The job has not been opened.");
    const channels = channelCountAfter(kind, settings.render);
    const expectedBytes = areaOf(rect) * channels * FLOAT_BYTES;
    if (pixels.length !== expectedBytes) {
      throw new HttpError(422, `The bucket has ${pixels.length} bytes, and should have ${expectedBytes}.`);
    }
    if (sha256(body) !== upload.hash) throw new HttpError(422, "The bucket does not match its hash.");
    if (job.record.version !== VERSION) throw new HttpError(409, `Job ${id} was begun by another version.`);
    if (job.isRunnable && !job.work) throw new HttpError(507, FULL_DISK);
    if (!job.work && state !== "done") throw new HttpError(409, `Job ${id} takes no buckets: its state is ${state}.`);
    if (upload.loadMs > 0) {
      job.loadMs = upload.loadMs;
      this.emit("loaded");
    }
    const grid = job.work?.gridOf(upload);
    if (grid && !grid.fits(rect)) throw new HttpError(400, "The bucket is not made of the frame's cells.");

    if (grid && grid.doneIn(rect) < cellCountOf(rect)) {
      const info = { kind, rect, channels, ms, samples, threads: worker.threads, worker: worker.name };
      const sums = decodeSums(body.subarray(pixels.length)) ?? [];
      await Promise.all([
        this.buckets.add(serial, frame, info, pixels),
        ...sums.map((some) => this.sums.write(key ?? "", some)),
      ]);
      job.pixelBytes.set(frame, (job.pixelBytes.get(frame) ?? 0) + pixels.length);
      if (job.holders.frameOf(worker) === frame) job.holders.hold(worker, frame, this.clock.now());
      worker.countBucket(samples, ms);
      job.servedBy.add(worker.id);
      this.log.debug({ job: id, frame, bucket: upload.task, worker: worker.name, ms }, "Bucket stored");
      this.emit("stored", info);
      this.complete(worker, upload.task);
      // Cells that two workers raced for count once.
      this.jobs.finishBucket(job, frame, { ...info, samples: Math.round(samples * grid.undoneShareOf(rect)) });
      this.withdrawOvertaken(job, upload);
    } else {
      this.emit("repeated");
      this.complete(worker, upload.task);
    }
    void this.dispatcher.refill();
  }

  /** The frame turned out to be finished, so the worker's buckets of it are too. Other workers are told to drop theirs. */
  frameFound(worker: WorkerRecord, job: FarmJob, frame: number): void {
    for (const record of this.tasks.bucketsOf(job, frame)) {
      if (record.worker === worker) this.tasks.complete(record);
      else this.tasks.withdraw(record);
    }
    void this.dispatcher.refill();
  }

  async setup(worker: WorkerRecord, job: FarmJob, result: SetupResult): Promise<void> {
    if (result.kind === "open") {
      const { settings, frames } = result;
      if (areaOf(intersect(settings.area, rectOf(settings.render))) !== areaOf(settings.area)) {
        throw new HttpError(400, "The area lies outside the picture.");
      }
      await this.jobs.open(job, { ...settings, warnings: settings.warnings.map(printable) }, frames);
    } else if (result.kind === "meter") {
      this.jobs.setExposure(job, result.exposure);
    } else if (job.preview === "wanted") {
      const bytes = Uint8Array.from(Buffer.from(result.pixels, "base64"));
      if (bytes.length !== areaOf(result) * 4 * FLOAT_BYTES)
        throw new HttpError(422, "The preview has the wrong size.");
      this.jobs.setPreview(job, { rect: rectOf(result), pixels: new Float32Array(bytes.buffer) });
    }
    for (const record of this.tasks.of(job)) {
      if (record.task.kind !== result.kind) continue;
      if (record.worker === worker) this.tasks.complete(record);
      else this.tasks.withdraw(record);
    }
    // The worker takes its next task on our answer, and that should be this job's, which it has loaded.
    await this.dispatcher.refill();
  }

  private complete(worker: WorkerRecord, id: string): void {
    const record = this.tasks.get(id);
    if (record?.worker === worker) this.tasks.complete(record);
  }

  /** The running tasks that a stored bucket makes needless, and any waiting one that would repeat part of it. */
  private withdrawOvertaken(job: FarmJob, stored: Bucket): void {
    for (const record of this.tasks.bucketsOf(job, stored.frame)) {
      if (!overlap(stored, record.task)) continue;
      if (record.state !== "running" || job.storedPartOf(record.task) === "all") this.tasks.withdraw(record);
    }
  }
}
