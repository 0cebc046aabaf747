import type { Failure } from "@rayfarm/protocol/worker";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import type { Jobs } from "../jobs/jobs.js";
import { shouldSetAside } from "../scheduling/placement.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import type { WorkerRegistry } from "../workers/worker-registry.js";
import { logFieldsOf, type TaskRecord, type TaskTable } from "./task-table.js";

/** What a failed task means for its job and its worker. Trying it again is BullMQ's part. */
export class Failures {
  constructor(
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    private readonly registry: WorkerRegistry,
    private readonly log: Logger,
  ) {}

  reported(worker: WorkerRecord, id: string, { blame, message, neededBytes = 0 }: Failure): void {
    const record = this.tasks.get(id);
    if (record?.worker !== worker) return;
    const { job } = record;
    this.log.warn({ ...logFieldsOf(record), blame, reason: message }, "Task failed");
    this.tasks.retry(record, "failed");
    if (blame === "scene") return this.giveUp(record, message, true);
    if (blame === "memory") {
      job.neededBytes = Math.max(job.neededBytes, neededBytes);
      return;
    }

    if (blame === "crash") record.crashedOn.push(worker);
    worker.failuresInARow++;
    worker.lastFailure = printable(message);
    const othersManage = [...job.servedBy].some((other) => other !== worker.id);
    if (shouldSetAside(worker.failuresInARow, blame, othersManage)) this.registry.setAside(worker, job.record.id);
  }

  /** BullMQ has given up on a task, so the job is at fault and not its workers. */
  exhausted(record: TaskRecord, { attempts, reason }: { attempts: number; reason: string }): void {
    const { job, task, crashedOn } = record;
    const place = "rect" in task ? `frame ${task.frame} at pixel ${task.rect.x}, ${task.rect.y}` : "loading the scene";
    this.giveUp(record, `Gave up on ${place} after ${attempts} attempts. ${reason}`);
    for (const worker of this.registry.all()) {
      if (worker.setAside?.job === job.record.id || (!worker.setAside && crashedOn.includes(worker))) {
        this.registry.reinstate(worker);
      }
    }
  }

  private giveUp({ job, task }: TaskRecord, reason: string, isSceneAtFault = false): void {
    if ("rect" in task) this.jobs.failFrame(job, task.frame, reason, isSceneAtFault);
    // A preview is of one frame, whose own buckets will say what is wrong with it.
    else if (task.kind === "preview" && job.record.frameCount > 1) this.dropPreview(job);
    else this.jobs.fail(job, reason, isSceneAtFault);
  }

  private dropPreview(job: TaskRecord["job"]): void {
    this.jobs.setPreview(job, { rect: { x: 0, y: 0, width: 1, height: 1 }, pixels: new Float32Array(4) });
    for (const record of this.tasks.of(job)) if (record.task.kind === "preview") this.tasks.withdraw(record);
  }
}
