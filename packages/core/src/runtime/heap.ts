import { createMemory, PAGE_BYTES, RESERVED_BYTES, USABLE_BYTES, type Words } from "@rayfarm/jit";
import { SceneError } from "@rayfarm/scene/error";

/** What 32-bit WebAssembly can address. */
export const MEMORY_LIMIT = 2 ** 32;

export class OutOfMemory extends SceneError {
  constructor() {
    super(
      "The scene needs more than the tracer's 4 GiB of memory. Use smaller textures, fewer triangles or instancing.",
    );
  }
}

/** Kernels find the frame's own record here. */
export const GLOBALS_ADDRESS = RESERVED_BYTES;
const GLOBALS_BYTES = 1024;

/** A cache line. */
const ALIGNMENT = 64;

/** A row may be read from a block's last word, and an address after the last block must not wrap around. */
const SLACK = PAGE_BYTES;

const aligned = (bytes: number): number => Math.ceil(Math.max(bytes, 1) / ALIGNMENT) * ALIGNMENT;

const wholeHeap = (): { start: number; end: number } => ({
  start: GLOBALS_ADDRESS + GLOBALS_BYTES,
  end: USABLE_BYTES - SLACK,
});

/** Hands out the memory that all threads share, first fit. Blocks are not cleared. */
export class Heap implements Words {
  readonly memory = createMemory();
  bytes!: Uint8Array;
  floats!: Float32Array;
  ints!: Uint32Array;

  readonly #sizes = new Map<number, number>();
  /** In address order, none touching. */
  #gaps = [wholeHeap()];

  constructor() {
    this.#view();
    this.#reach(GLOBALS_ADDRESS + GLOBALS_BYTES);
  }

  /** It may replace `bytes`, `floats` and `ints`. Pages cost nothing until they are touched. */
  allocate(bytes: number): number {
    const size = aligned(bytes);
    const gap = this.#gaps.find(({ start, end }) => end - start >= size);
    if (gap === undefined) throw new OutOfMemory();
    const address = gap.start;
    this.#reach(address + size);
    gap.start += size;
    this.#sizes.set(address, size);
    return address;
  }

  free(address: number): void {
    this.#release(address, address + this.#sizeOf(address));
    this.#sizes.delete(address);
  }

  /** Frees every block. */
  clear(): void {
    this.#sizes.clear();
    this.#gaps = [wholeHeap()];
  }

  get usedBytes(): number {
    return MEMORY_LIMIT - this.#gaps.reduce((sum, { start, end }) => sum + end - start, 0);
  }

  /** Gives back all but the first bytes of a block. */
  shrink(address: number, bytes: number): void {
    this.#release(address + aligned(bytes), address + this.#sizeOf(address));
    this.#sizes.set(address, aligned(bytes));
  }

  #sizeOf(address: number): number {
    const size = this.#sizes.get(address);
    if (size === undefined) throw new Error(`No block starts at ${address}.`);
    return size;
  }

  #release(start: number, end: number): void {
    const gaps = this.#gaps;
    const next = gaps.findIndex((gap) => gap.start >= end);
    if (gaps[next].start === end) gaps[next].start = start;
    else gaps.splice(next, 0, { start, end });
    if (next > 0 && gaps[next - 1].end === start) {
      gaps[next].start = gaps[next - 1].start;
      gaps.splice(next - 1, 1);
    }
  }

  #reach(end: number): void {
    const missing = end + SLACK - this.memory.buffer.byteLength;
    if (missing <= 0) return;
    this.memory.grow(Math.ceil(missing / PAGE_BYTES));
    this.#view();
  }

  #view(): void {
    const { buffer } = this.memory;
    [this.bytes, this.floats, this.ints] = [new Uint8Array(buffer), new Float32Array(buffer), new Uint32Array(buffer)];
  }
}

/** Blocks that are freed together. */
export class Arena {
  readonly #blocks: number[] = [];

  constructor(readonly heap: Heap) {}

  allocate(bytes: number): number {
    const address = this.heap.allocate(bytes);
    this.#blocks.push(address);
    return address;
  }

  /** Takes over what the other holds. */
  adopt(other: Arena): void {
    this.#blocks.push(...other.#blocks.splice(0));
  }

  free(): void {
    for (const address of this.#blocks.splice(0)) this.heap.free(address);
  }
}
