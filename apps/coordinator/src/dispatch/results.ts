import { EventEmitter } from "node:events";
import { channelsOf } from "@rayfarm/core/tile";
import { areaOf, intersect, rectOf } from "@rayfarm/image";
import { sha256, type Finding } from "@rayfarm/protocol/worker";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import { cellCountOf } from "../jobs/cell-grid.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Bucket } from "../jobs/job-work.js";
import type { Jobs } from "../jobs/jobs.js";
import { FULL_DISK, Refusal } from "../refusal.js";
import type { BucketFacts, BucketStore } from "../store/bucket-store.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Member } from "./member.js";

const FLOAT_BYTES = 4;

export interface Upload extends Bucket {
  task: string;
  ms: number;
  hash: string;
  pixels: Uint8Array;
}

/** Checks and takes in what workers send. Anything may come twice; the first wins. */
export class Results extends EventEmitter<{ stored: [BucketFacts, samples: number]; repeated: [] }> {
  constructor(
    private readonly jobs: Jobs,
    private readonly dispatcher: Dispatcher,
    private readonly buckets: BucketStore,
    private readonly log: Logger,
  ) {
    super();
  }

  /** Resolves once the pixels are durable, whether from this upload or an earlier one. */
  async bucket(worker: Member, job: FarmJob, upload: Upload): Promise<void> {
    const { kind, frame, rect, ms, pixels } = upload;
    const { ledger } = this.dispatcher;
    const { settings, serial, id, state } = job.record;
    if (!settings) throw new Refusal(409, "The job has not been opened.");
    const expectedBytes = areaOf(rect) * channelsOf(settings.render).length * FLOAT_BYTES;
    if (pixels.length !== expectedBytes) {
      throw new Refusal(422, `The bucket has ${pixels.length} bytes, and should have ${expectedBytes}.`);
    }
    if (sha256(pixels) !== upload.hash) throw new Refusal(422, "The bucket does not match its hash.");
    if (job.isRunnable && !job.work) throw new Refusal(507, FULL_DISK);
    if (!job.work && state !== "done") throw new Refusal(409, `Job ${id} takes no buckets: its state is ${state}.`);
    const grid = job.work?.gridOf(upload);
    if (grid && !grid.fits(rect)) throw new Refusal(400, "The bucket is not made of the frame's cells.");

    if (grid && grid.doneIn(rect) < cellCountOf(rect)) {
      const facts = { kind, rect, ms, threads: worker.threads, worker: worker.name };
      await this.buckets.add(serial, frame, facts, pixels);
      const samples = kind === "trace" ? areaOf(rect) * settings.render.samples : 0;
      this.credit(worker, samples, ms);
      job.servedBy.add(worker.id);
      this.log.debug({ job: id, frame, bucket: upload.task, worker: worker.name, ms }, "Bucket stored");
      this.emit("stored", facts, samples);
      this.closeTask(worker, upload.task);
      this.jobs.finishBucket(job, frame, facts);
      ledger.withdrawOvertaken(job, upload);
    } else {
      this.emit("repeated");
      this.closeTask(worker, upload.task);
    }
    void this.dispatcher.refill();
  }

  async finding(worker: Member, job: FarmJob, finding: Finding): Promise<void> {
    if (finding.kind === "open") {
      const { settings, frames } = finding;
      if (areaOf(intersect(settings.area, rectOf(settings.render))) !== areaOf(settings.area)) {
        throw new Refusal(400, "The area lies outside the picture.");
      }
      await this.jobs.open(job, { ...settings, warnings: settings.warnings.map(printable) }, frames);
    } else if (finding.kind === "meter") {
      this.jobs.setExposure(job, finding.exposure);
    } else if (job.preview === "wanted") {
      const bytes = Uint8Array.from(Buffer.from(finding.pixels, "base64"));
      if (bytes.length !== areaOf(finding) * 4 * FLOAT_BYTES) throw new Refusal(422, "The preview has the wrong size.");
      job.preview = { rect: rectOf(finding), pixels: new Float32Array(bytes.buffer) };
      job.revise();
      this.jobs.emit("changed", job);
    }
    const { ledger } = this.dispatcher;
    for (const assignment of job.assignments) {
      if (assignment.task.kind !== finding.kind) continue;
      if (assignment.worker === worker) ledger.close(assignment);
      else ledger.withdraw(assignment);
    }
    // The worker takes its next task on our answer, and that should be this job's, which it has loaded.
    await this.dispatcher.refill();
  }

  private closeTask(worker: Member, id: string): void {
    const assignment = this.dispatcher.ledger.get(id);
    if (assignment?.worker === worker) this.dispatcher.ledger.close(assignment);
  }

  private credit(worker: Member, samples: number, ms: number): void {
    worker.bucketsDone++;
    worker.failuresInARow = 0;
    worker.lastFailure = undefined;
    if (samples === 0) return;
    const rate = (1000 * samples) / Math.max(ms, 1);
    worker.samplesPerSecond = worker.samplesPerSecond === 0 ? rate : (worker.samplesPerSecond + rate) / 2;
  }
}
