import { Worker } from "node:worker_threads";
import { createBirpc, type BirpcReturn } from "birpc";
import pLimit, { type LimitFunction } from "p-limit";
import type { PictureFunctions } from "../picture-thread.js";
import { HttpError } from "../http-error.js";
import type { BucketStore } from "../store/bucket-store.js";
import { PICTURE_THREAD } from "../thread-entry.js";

/** How many buckets the main thread lists at a time, which takes it a few milliseconds. */
const PAGE = 2000;

interface Thread {
  worker: Worker;
  functions: BirpcReturn<PictureFunctions, object>;
}

/** Threads that each do one thing at a time. They start when needed, and again if one dies. */
export class PictureThreads {
  private readonly all = new Set<Thread>();
  private readonly idle: Thread[] = [];
  private readonly limit: LimitFunction;
  private isClosed = false;

  constructor(
    private readonly buckets: Pick<BucketStore, "list">,
    most: number,
  ) {
    this.limit = pLimit(most);
  }

  run<T>(work: (functions: Thread["functions"]) => Promise<T>): Promise<T> {
    return this.limit(async () => {
      if (this.isClosed) throw new HttpError(503, "The coordinator is stopping.");
      let thread = this.idle.pop();
      while (thread && !this.all.has(thread)) thread = this.idle.pop();
      thread ??= this.start();
      try {
        return await work(thread.functions);
      } finally {
        this.idle.push(thread);
      }
    });
  }

  /** Has a thread ready for the first call. */
  warmUp(): void {
    if (!this.isClosed && this.all.size === 0) this.idle.push(this.start());
  }

  /** No thread starts after this, not even for a job that a last write finishes: it would keep the process alive. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.all].map(({ worker }) => worker.terminate()));
  }

  private start(): Thread {
    const worker = new Worker(PICTURE_THREAD);
    const list = (serial: number, frame: number, after: number): unknown =>
      this.buckets.list(serial, frame, after, PAGE);
    const functions = createBirpc<PictureFunctions, object>(
      { list },
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => void worker.on("message", listener),
        timeout: -1,
      },
    );
    const thread = { worker, functions };
    const end = (error: Error): void => {
      if (this.all.delete(thread)) functions.$close(error);
    };
    worker.on("error", end).on("exit", () => end(new Error("A picture thread has ended.")));
    this.all.add(thread);
    return thread;
  }
}
