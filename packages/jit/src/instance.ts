/** Running a compiled module. Threads that only do this load nothing else. */

/** A module owns the memory below this address: its zeros and its constant tables. */
export const RESERVED_BYTES = 1 << 18;

export const PAGE_BYTES = 1 << 16;

/** A memory that modules can run on, in any thread. */
export function createMemory(): WebAssembly.Memory {
  return new WebAssembly.Memory({ initial: RESERVED_BYTES / PAGE_BYTES, maximum: 2 ** 32 / PAGE_BYTES, shared: true });
}

export type Exports = Record<string, (...args: number[]) => number>;

/** Also writes the module's constant tables, over those of any other module on this memory. */
export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Exports {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports;
}
