export { type Channel, channelGroupsOf, channelsOf, pictureChannelsOf } from "./film/channels.js";

/** The side of the fixed squares, from the picture's top left, in which work is shared out and stored. */
export const CELL_SIZE = 8;

/** Pixels, from the picture's top left. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A rectangle's pixels from the top row down, each with the channels of `channelsOf` side by side. */
export interface Tile {
  rect: Rect;
  pixels: Float32Array;
}

export interface TraceOptions {
  /** Frees the threads within a few milliseconds, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the number of the rectangle's pixels that were finished since the last call. */
  onProgress?: (pixels: number) => void;
}
