import { bytesOf, type Channel, type Window } from "./header.js";

/** One channel's samples within a chunk, row by row. */
export interface Plane {
  channel: Channel;
  width: number;
  height: number;
  /** Little-endian, as in the file. */
  bytes: Uint8Array<ArrayBuffer>;
  /** The same memory: one word for a half, and two for the other types. */
  words: Uint16Array;
}

/** The unit of compression: some scan lines, or a tile. */
export interface Chunk extends Window {
  planes: Plane[];
  /** Of all planes. */
  byteLength: number;
}

/** Fills a chunk's planes, or throws. Its time is bounded by the sizes of the data and the chunk. */
export type Decompressor = (data: Buffer, chunk: Chunk) => void;

export function makeChunk(window: Window, channels: Channel[]): Chunk {
  const multiples = (start: number, length: number, step: number): number =>
    Math.ceil((start + length) / step) - Math.ceil(start / step);
  const planes = channels.map((channel) => {
    const width = multiples(window.x, window.width, channel.xSampling);
    const height = multiples(window.y, window.height, channel.ySampling);
    const bytes = new Uint8Array(width * height * bytesOf(channel.type));
    return { channel, width, height, bytes, words: new Uint16Array(bytes.buffer) };
  });
  return { ...window, planes, byteLength: planes.reduce((sum, { bytes }) => sum + bytes.length, 0) };
}

/** Visits the planes' rows in the order of an uncompressed file: by scan line, then by channel. */
export function forEachRow({ y, height, planes }: Chunk, visit: (row: Uint8Array, plane: Plane) => void): void {
  for (let line = y; line < y + height; line++) {
    for (const plane of planes) {
      const { ySampling, type } = plane.channel;
      if (line % ySampling !== 0) continue;
      const length = plane.width * bytesOf(type);
      const start = (line / ySampling - Math.ceil(y / ySampling)) * length;
      visit(plane.bytes.subarray(start, start + length), plane);
    }
  }
}

/** Gives out consecutive pieces of some data. */
export function slicer(data: Uint8Array, offset = 0): (length: number) => Buffer {
  return (length) => {
    if (!(length >= 0 && offset + length <= data.length)) throw new Error("its pixels end early");
    offset += length;
    return Buffer.from(data.buffer, data.byteOffset + offset - length, length);
  };
}
