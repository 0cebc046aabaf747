import { sha256, type FrameKey, type FrameKeyReply, type StartReply } from "@rayfarm/protocol/worker";
import type { SumsCache } from "@rayfarm/render/sums";
import pLimit from "p-limit";
import { HttpError } from "../http-error.js";
import type { Store } from "../store/store.js";
import type { FarmJob } from "./farm-job.js";
import type { Jobs } from "./jobs.js";

/**
 * Finds what the farm has of a frame already. Only a worker can tell a frame's key, so it does when it comes to that
 * frame: no frame is made only to be hashed.
 */
export class FrameReuse {
  /** Two workers may come to one frame together. */
  private readonly inTurn = pLimit(1);
  /** The frames that are known to have a key, which spares a query for each bucket. */
  private readonly keyed = new WeakMap<FarmJob, Set<number>>();

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly sums: SumsCache,
  ) {
    jobs.on("removed", ({ record }) => {
      const keys = store.frames.ownKeys(record.serial);
      void (async () => {
        await sums.idle();
        for (const key of keys) await sums.remove(key);
      })();
    });
  }

  /** Marks a bucket whose frame no worker has reported on. */
  askForKey(reply: StartReply): StartReply {
    const { task } = reply;
    const job = task && this.jobs.get(task.job);
    if (!job || !("frame" in task) || this.hasKey(job, task.frame)) return reply;
    return { ...reply, task: { ...task, wantsKey: true } };
  }

  async identify(job: FarmJob, { frame, key, metadata }: FrameKey): Promise<FrameKeyReply> {
    const { id, serial, settings } = job.record;
    if (!settings) throw new HttpError(409, `Job ${id} has not been opened.`);
    const { frames, buckets } = this.store;
    const { samples, denoise } = settings.render;
    const { x, y, width, height } = settings.area;
    const picture = sha256(JSON.stringify([key, samples, denoise, x, y, width, height]));
    const place = { job: serial, frame };

    const isDone = await this.inTurn(async () => {
      if (!job.work?.isBegun(frame)) return buckets.isDone(serial, frame);
      if (metadata) frames.setMetadata(place, metadata);
      // Once it has a key, buckets may be on their way to its file.
      const same = this.hasKey(job, frame) ? undefined : frames.find(picture);
      if (same && (await this.jobs.shareFrame(job, frame, same))) return true;
      frames.setKey(place, key, picture);
      return false;
    });
    return { isDone, hasSums: !isDone && (await this.sums.has(key, samples)), wantsSums: this.sums.maxBytes > 0 };
  }

  private hasKey(job: FarmJob, frame: number): boolean {
    const frames = this.keyed.get(job) ?? new Set<number>();
    if (frames.has(frame)) return true;
    if (this.store.frames.keyOf({ job: job.record.serial, frame }) === undefined) return false;
    this.keyed.set(job, frames.add(frame));
    return true;
  }
}
