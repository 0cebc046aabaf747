import { type Exports, instantiate } from "@rayfarm/jit";

/**
 * Items of work that threads take in turn. For each, the kernel's function is called as
 * `(thread, argument, item, step)`, with `step` counting up for as long as it returns 1.
 */
export interface Job {
  id: number;
  kernel: Kernel;
  name: string;
  argument: number;
  count: number;
  /** On shared memory; see `Counter`. */
  counters: Int32Array;
}

export interface Kernel {
  /** Tells threads whether they have this module already. */
  id: number;
  module: WebAssembly.Module;
  /** Absent: the pool's. */
  memory?: WebAssembly.Memory;
}

export const Counter = { taken: 0, ended: 1, aborted: 2, length: 3 } as const;

/** Enough for a builder, a tracer and a denoiser. */
const KEPT_INSTANCES = 4;

/** One thread's side of the pool. */
export class JobRunner {
  readonly #instances = new Map<number, Exports>();

  constructor(
    readonly memory: WebAssembly.Memory,
    readonly thread: number,
  ) {}

  /** Works until no item is left to take, pausing after each step. */
  *steps({ kernel, name, argument, count, counters }: Job): Generator<void> {
    for (let item; (item = Atomics.add(counters, Counter.taken, 1)) < count; Atomics.add(counters, Counter.ended, 1)) {
      // Only now: a thread that comes late to a finished job must not write that module's tables over a newer one's.
      const run = this.#exportsOf(kernel)[name];
      for (let step = 0, more = true; more && Atomics.load(counters, Counter.aborted) === 0; step++) {
        more = run(this.thread, argument, item, step) === 1;
        yield;
      }
    }
  }

  #exportsOf({ id, module, memory = this.memory }: Kernel): Exports {
    const known = this.#instances.get(id);
    if (known !== undefined) return known;
    const exports = instantiate(module, memory);
    this.#instances.set(id, exports);
    if (this.#instances.size > KEPT_INSTANCES) this.#instances.delete(Math.min(...this.#instances.keys()));
    return exports;
  }
}
