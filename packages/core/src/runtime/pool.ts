import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { compile, type Module } from "@rayfarm/jit";
import { TRACE_THREAD } from "../thread-entry.js";
import { Counter, type Job, JobRunner, type Kernel } from "./job.js";

/** How long the calling thread works before it lets its event loop turn. */
const SLICE_MS = 10;

let kernelCount = 0;

export function compileKernel(module: Module): Kernel {
  return { id: kernelCount++, module: compile(module) };
}

export interface RunOptions {
  signal?: AbortSignal;
  /** Called now and then with the number of items that have ended. */
  onProgress?: (ended: number) => void;
}

interface Pending extends RunOptions {
  job: Job;
  abort: () => void;
  /** What `onProgress` threw, which ends this job alone. */
  thrown?: unknown;
  resolve: () => void;
  reject: (reason: unknown) => void;
}

export type Threads = Pick<Pool, "threads" | "run">;

/** Runs jobs in order, each on the calling thread and on all the others. */
export class Pool {
  readonly #workers: Worker[];
  readonly #runner: JobRunner;
  readonly #pending = new Set<Pending>();
  /** The calling thread's share of every job so far. */
  #ownWork = Promise.resolve();
  #jobCount = 0;
  #failure: Error | undefined;

  constructor(
    memory: WebAssembly.Memory,
    readonly threads: number,
  ) {
    this.#runner = new JobRunner(memory, 0);
    this.#workers = Array.from({ length: threads - 1 }, (_, index) => {
      const workerData = { memory, thread: index + 1 };
      // The caller's own options, such as --input-type, are not for this file.
      const worker = new Worker(TRACE_THREAD, { workerData, execArgv: [] });
      worker.on("message", () => this.#report()).on("error", (error) => this.#fail(error));
      worker.unref();
      return worker;
    });
  }

  /** Settles only when no thread is at work on the job any more, aborted or not. */
  run(kernel: Kernel, name: string, argument: number, count: number, options: RunOptions = {}): Promise<void> {
    if (this.#failure !== undefined) return Promise.reject(this.#failure);
    const counters = new Int32Array(new SharedArrayBuffer(Counter.length * Int32Array.BYTES_PER_ELEMENT));
    const job = { id: this.#jobCount++, kernel, name, argument, count, counters };
    const abort = (): void => {
      Atomics.store(counters, Counter.aborted, 1);
      Atomics.add(counters, Counter.ended, Math.max(0, count - Atomics.exchange(counters, Counter.taken, count)));
    };
    if (options.signal?.aborted === true) abort();
    options.signal?.addEventListener("abort", abort);

    return new Promise<void>((resolve, reject) => {
      this.#pending.add({ ...options, job, abort, resolve, reject });
      for (const worker of this.#workers.slice(0, Math.max(0, count - 1))) {
        worker.ref();
        worker.postMessage(job);
      }
      this.#ownWork = this.#ownWork.then(() => this.#work(job)).catch((error: Error) => this.#fail(error));
    }).finally(() => options.signal?.removeEventListener("abort", abort));
  }

  async #work(job: Job): Promise<void> {
    const steps = this.#runner.steps(job);
    for (let done = false; !done && this.#failure === undefined;) {
      await setImmediate();
      const pause = performance.now() + SLICE_MS;
      while (!done && performance.now() < pause) done = steps.next().done === true;
      this.#report();
    }
  }

  #report(): void {
    for (const pending of this.#pending) {
      const { job, signal, onProgress } = pending;
      const ended = Atomics.load(job.counters, Counter.ended);
      const aborted = (): boolean => Atomics.load(job.counters, Counter.aborted) === 1;
      try {
        if (!aborted()) onProgress?.(ended);
      } catch (error) {
        pending.thrown = error;
        pending.abort();
      }
      if (ended < job.count) continue;
      this.#pending.delete(pending);
      if (aborted()) pending.reject(pending.thrown ?? signal?.reason);
      else pending.resolve();
    }
    // A thread that is being ended must keep the process alive, or `close` never returns.
    if (this.#pending.size === 0 && this.#failure === undefined) for (const worker of this.#workers) worker.unref();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { job, reject } of this.#pending) {
      Atomics.store(job.counters, Counter.aborted, 1);
      reject(error);
    }
    this.#pending.clear();
    this.#report();
  }

  async close(): Promise<void> {
    this.#fail(new Error("The renderer is closed."));
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }
}
