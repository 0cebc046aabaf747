import type { WorkerRecord } from "../workers/worker-record.js";

/** Which frame of one job each worker has loaded. */
export class FrameHolders {
  private readonly byWorker = new Map<WorkerRecord, number>();
  /** With the time at which each last started or finished a bucket there. */
  private readonly byFrame = new Map<number, Map<WorkerRecord, number>>();

  frameOf(worker: WorkerRecord): number | undefined {
    return this.byWorker.get(worker);
  }

  of(frame: number): Iterable<[worker: WorkerRecord, activeAt: number]> {
    return this.byFrame.get(frame) ?? [];
  }

  hold(worker: WorkerRecord, frame: number, now: number): void {
    const before = this.byWorker.get(worker) ?? frame;
    const others = this.byFrame.get(before);
    if (others?.delete(worker) && others.size === 0) this.byFrame.delete(before);
    this.byWorker.set(worker, frame);
    this.byFrame.set(frame, (this.byFrame.get(frame) ?? new Map<WorkerRecord, number>()).set(worker, now));
  }
}
