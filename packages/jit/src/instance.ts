/** Running a compiled module. Threads that only do this load nothing else. */

/** A module owns the memory below this address: its zeros and its constant tables. */
export const RESERVED_BYTES = 1 << 18;

export const PAGE_BYTES = 1 << 16;

const ADDRESSABLE_PAGES = 2 ** 32 / PAGE_BYTES;

/** The last page is a guard page, so an access that would run over the end of the address space faults at its start. */
export const USABLE_BYTES = 2 ** 32 - PAGE_BYTES;

/**
 * Software fault isolation (Wahbe et al. 1993) in place of bounds checks. On x86 the processor checks bounds for free.
 * On Arm, V8 spends three or four instructions on each access (since Node 22, on each store). There, staged code adds
 * its offsets in 32 bits, so no address passes 2^32, and each memory owns that much address space. Windows would charge
 * all of it to the page file.
 */
export const WRAPS_ADDRESSES = process.arch === "arm64" && process.platform !== "win32";

/** Settled by the first memory, since compiled modules go from one memory to the next. */
let confined: boolean | undefined;

/** Whether no address that staged code can form lies outside its memory's own address space. */
export const isConfined = (): boolean => confined === true;

/** A memory that modules can run on, in any thread. Pages cost nothing until they are touched. */
export function createMemory(): WebAssembly.Memory {
  const memory = new WebAssembly.Memory({
    initial: RESERVED_BYTES / PAGE_BYTES,
    maximum: ADDRESSABLE_PAGES,
    shared: true,
  });
  if (!WRAPS_ADDRESSES || confined === false) return memory;
  try {
    // Short of address space, V8 quietly reserves a quarter less, or half. Only growing shows what it did.
    memory.grow((USABLE_BYTES - RESERVED_BYTES) / PAGE_BYTES);
    confined = true;
  } catch (cause) {
    if (isConfined()) throw new Error("This process has no 4 GiB of address space left for a renderer.", { cause });
    confined = false;
  }
  return memory;
}

export type Exports = Record<string, (...args: number[]) => number>;

/** Also writes the module's constant tables, over those of any other module on this memory. */
export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Exports {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports;
}
