import type { Image } from "@rayfarm/scene/frame";
import type { Arena } from "../runtime/heap.js";

/** Data that a word of a material's record points to. */
export interface Attachment {
  images: readonly Image[];
  /** Gives the word. `addresses` has those of the images. */
  store(arena: Arena, addresses: ReadonlyMap<Image, number>): number;
}
