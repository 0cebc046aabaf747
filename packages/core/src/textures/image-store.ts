import { struct } from "@rayfarm/jit";
import type { Image } from "@rayfarm/scene/frame";
import { type Heap } from "../runtime/heap.js";

/** Its pixels follow, with `depth` bits to a channel. */
export const ImageHeader = struct({ width: "int", height: "int", channels: "int", depth: "int" });

/** What an image takes in the shared memory, as far as its file's header tells. */
export function storedBytesOf({ width, height, hasAlpha = false, depth = 8 }: Image): number {
  return ImageHeader.size + (width * height * (hasAlpha ? 4 : 3) * depth) / 8;
}

/** Decoded images, kept for as long as frames use them. */
export class ImageStore {
  readonly #addresses = new Map<Image, number>();

  constructor(readonly heap: Heap) {}

  /** The same as `keep`, but it drops none. */
  add(wanted: ReadonlySet<Image>, threads: number): Promise<ReadonlyMap<Image, number>> {
    return this.keep(new Set([...this.#addresses.keys(), ...wanted]), threads);
  }

  /** Stores these images, decoding `threads` at a time, and drops all others. */
  async keep(wanted: ReadonlySet<Image>, threads: number): Promise<ReadonlyMap<Image, number>> {
    const { heap } = this;
    for (const [image, address] of this.#addresses) {
      if (wanted.has(image)) continue;
      heap.free(address);
      this.#addresses.delete(image);
    }
    const missing = [...wanted].filter((image) => !this.#addresses.has(image));
    const reserved = new Map<Image, number>();
    const decodeSome = async (): Promise<void> => {
      for (let image; (image = missing.shift()) !== undefined;) {
        const { channels, pixels } = await image.decode();
        const bytes = ImageHeader.size + pixels.byteLength;
        const address = bytes > storedBytesOf(image) ? heap.allocate(bytes) : (reserved.get(image) as number);
        if (address === reserved.get(image)) reserved.delete(image);
        ImageHeader.write(heap, address, {
          width: image.width,
          height: image.height,
          channels,
          depth: 8 * pixels.BYTES_PER_ELEMENT,
        });
        heap.bytes.set(new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength), address + ImageHeader.size);
        this.#addresses.set(image, address);
      }
    };
    try {
      // Untouched pages cost nothing, so too many images are refused before any memory or time goes into them.
      for (const image of missing) reserved.set(image, heap.allocate(storedBytesOf(image)));
      const results = await Promise.allSettled(Array.from({ length: Math.min(threads, missing.length) }, decodeSome));
      for (const result of results) if (result.status === "rejected") throw result.reason;
    } finally {
      for (const address of reserved.values()) heap.free(address);
    }
    return this.#addresses;
  }
}
