export { channelGroupsOf, channelsOf, pictureChannelsOf } from "./film/channels.js";
export { matteIdOf, matteNamesOf } from "./film/matte-names.js";
export type { ChannelSettings } from "./film/settings.js";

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

export interface SumsKind {
  /** For each pixel; with adaptive sampling, the most that one has. */
  samples: number;
  /** Whether the denoiser's guides are among them. */
  hasGuides: boolean;
}

/** The film's sums for some cells. A trace of the same frame with at least as many samples can go on from them. */
export interface Sums extends SumsKind {
  /** Each is the x of a cell's top left pixel, plus 65,536 times its y. */
  cells: Uint32Array;
  /** Equally many for each cell, in a layout that only this build's kernel for this frame knows. */
  bytes: Uint8Array;
}

export interface TracedTile extends Tile {
  /** The camera samples that were traced for it, without those that `from` held. */
  samplesTraced: number;
}

export interface TraceOptions {
  /** Sums to go on from. Where several hold a cell, the last counts. */
  from?: readonly Sums[];
  /** Gets the new sums of finished cells: every few seconds, and at the end even if the trace is aborted. */
  onSums?: (sums: Sums) => void;
  /** Frees the threads within a few milliseconds, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the number of the rectangle's pixels that were finished since the last call. */
  onProgress?: (pixels: number) => void;
}
