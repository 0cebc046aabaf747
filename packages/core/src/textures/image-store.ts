import { struct } from "@rayfarm/jit";
import type { Image } from "@rayfarm/scene/frame";
import { type Heap, MEMORY_LIMIT, outOfMemory } from "../runtime/heap.js";

/** Its 8-bit pixels follow. */
export const ImageHeader = struct({ width: "int", height: "int", channels: "int", padding: "int" });

/** Decoded images, kept for as long as frames use them. */
export class ImageStore {
  readonly #addresses = new Map<Image, number>();

  constructor(readonly heap: Heap) {}

  /** Stores these images, decoding `threads` at a time, and drops all others. */
  async keep(wanted: ReadonlySet<Image>, threads: number): Promise<ReadonlyMap<Image, number>> {
    const { heap } = this;
    // Decoding would take minutes to find this out.
    if ([...wanted].reduce((sum, { width, height }) => sum + 3 * width * height, 0) > MEMORY_LIMIT) throw outOfMemory();
    for (const [image, address] of this.#addresses) {
      if (wanted.has(image)) continue;
      heap.free(address);
      this.#addresses.delete(image);
    }
    const missing = [...wanted].filter((image) => !this.#addresses.has(image));
    const decodeSome = async (): Promise<void> => {
      for (let image; (image = missing.shift()) !== undefined;) {
        const { channels, pixels } = await image.decode();
        const address = heap.allocate(ImageHeader.size + pixels.length);
        ImageHeader.write(heap, address, { width: image.width, height: image.height, channels });
        heap.bytes.set(pixels, address + ImageHeader.size);
        this.#addresses.set(image, address);
      }
    };
    const results = await Promise.allSettled(Array.from({ length: Math.min(threads, missing.length) }, decodeSome));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    return this.#addresses;
  }
}
