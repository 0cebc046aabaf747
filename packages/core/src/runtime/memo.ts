import { Arena, type Heap } from "./heap.js";

/** Keeps something that was built in the shared memory, for as long as what it was built from stays the same. */
export class Memo<T> {
  readonly #arena: Arena;
  #kept: { inputs: readonly unknown[]; value: T } | undefined;

  constructor(heap: Heap) {
    this.#arena = new Arena(heap);
  }

  /** Inputs are compared by identity. */
  async get(inputs: readonly unknown[], build: (arena: Arena) => T | Promise<T>): Promise<T> {
    const kept = this.#kept;
    if (kept?.inputs.length === inputs.length && inputs.every((input, i) => input === kept.inputs[i]))
      return kept.value;
    this.#kept = undefined;
    this.#arena.free();
    const value = await build(this.#arena);
    this.#kept = { inputs, value };
    return value;
  }
}
