import { Arena, type Heap } from "./heap.js";

function areSame(a: unknown, b: unknown): boolean {
  if (!(a instanceof Float64Array && b instanceof Float64Array)) return a === b;
  return a.length === b.length && a.every((number, i) => number === b[i]);
}

/** Keeps something that was built in the shared memory, for as long as what it was built from stays the same. */
export class Memo<T> {
  readonly #arena: Arena;
  #kept: { inputs: readonly unknown[]; value: T } | undefined;

  constructor(heap: Heap) {
    this.#arena = new Arena(heap);
  }

  /** Inputs are compared by identity, and `Float64Array`s by their numbers. */
  async get(inputs: readonly unknown[], build: (arena: Arena) => T | Promise<T>): Promise<T> {
    const kept = this.#kept;
    if (kept?.inputs.length === inputs.length && inputs.every((input, i) => areSame(input, kept.inputs[i])))
      return kept.value;
    this.#kept = undefined;
    this.#arena.free();
    const value = await build(this.#arena);
    this.#kept = { inputs, value };
    return value;
  }
}
