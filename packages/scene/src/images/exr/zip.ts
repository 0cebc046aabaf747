// The codecs that work on bytes: none, RLE, ZIP and PXR24.
import { inflateSync } from "node:zlib";
import { forEachRow, slicer, type Chunk, type Decompressor } from "./chunk.js";
import { bytesOf } from "./header.js";

export function readUncompressed(data: Uint8Array, chunk: Chunk): void {
  const next = slicer(data);
  forEachRow(chunk, (row) => row.set(next(row.length)));
}

export const readRle: Decompressor = (data, chunk) =>
  readUncompressed(undoPredictor(expandRuns(data, chunk.byteLength)), chunk);

export const readZip: Decompressor = (data, chunk) =>
  readUncompressed(undoPredictor(inflate(data, chunk.byteLength)), chunk);

/** Each row holds the differences between its samples, one byte plane after another. Floats lack their last byte. */
export const readPxr24: Decompressor = (data, chunk) => {
  const next = slicer(inflate(data, chunk.byteLength));
  forEachRow(chunk, (row, { width, channel: { type } }) => {
    const size = bytesOf(type);
    const stored = type === "float" ? 3 : size;
    const differences = next(stored * width);
    for (let x = 0, sample = 0; x < width; x++) {
      for (let byte = 0; byte < stored; byte++) {
        sample = (sample + (differences[byte * width + x] << (8 * (size - 1 - byte)))) | 0;
      }
      for (let byte = 0; byte < size; byte++) row[x * size + byte] = sample >>> (8 * byte);
    }
  });
};

export function inflate(data: Uint8Array, mostBytes: number): Uint8Array {
  if (data.length === 0) return data;
  return inflateSync(data, { maxOutputLength: Math.max(mostBytes, 1), chunkSize: Math.min(mostBytes, 1 << 24) + 64 });
}

/** Run-length decoding: a count of -n is followed by n bytes, and a count of n by one that stands n + 1 times. */
export function expandRuns(data: Uint8Array, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  let out = 0;
  for (let at = 0; at < data.length && out <= length;) {
    const count = data[at++];
    if (count > 127) for (const end = out + 256 - count; out < end;) bytes[out++] = data[at++];
    else for (const end = out + count + 1, value = data[at++]; out < end;) bytes[out++] = value;
  }
  if (out !== length) throw new Error("its runs do not add up");
  return bytes;
}

/** Undoes delta coding over the even bytes and then the odd ones. */
export function undoPredictor(deltas: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(deltas.length);
  for (let parity = 0, at = 0, value = 128; parity < 2; parity++) {
    for (let out = parity; out < bytes.length; out += 2) bytes[out] = value = (value + deltas[at++] - 128) & 255;
  }
  return bytes;
}
