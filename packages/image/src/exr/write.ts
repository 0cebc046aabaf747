import { deflateSync } from "node:zlib";
import type { Tile } from "@rayfarm/core/tile";
import { REPRODUCIBLE_DEFLATE } from "../deflate.js";
import { BAND_ROWS, bandsOf, regionOf, type Picture } from "../picture.js";
import { areaOf } from "../rects.js";
import { channelCountOf } from "../stitch.js";
import { int32s } from "./attributes.js";
import { halfBits } from "./half.js";
import { encodeHeader, storedChannels, wordsPerPixel, type StoredChannel } from "./layout.js";

/** The part of a `FileHandle` that an encoder uses. It writes at a position only within its first chunk. */
export interface Sink {
  writeFile(chunk: Buffer): Promise<unknown>;
  write(bytes: Buffer, start: number, length: number, position: number): Promise<unknown>;
}

export async function writeExr(file: Sink, picture: Picture, { half }: { half: boolean }): Promise<void> {
  const channels = storedChannels(picture, half);
  const region = regionOf(picture);
  const header = encodeHeader(picture, channels);
  const offsets = Buffer.alloc(8 * Math.ceil(region.height / BAND_ROWS));
  await file.writeFile(Buffer.concat([header, offsets]));

  let position = header.length + offsets.length;
  for await (const band of bandsOf(picture)) {
    const data = compress(interleaveRows(band, channels));
    const block = Buffer.concat([int32s(band.rect.y, data.length), data]);
    offsets.writeBigUInt64LE(BigInt(position), (8 * (band.rect.y - region.y)) / BAND_ROWS);
    await file.writeFile(block);
    position += block.length;
  }
  await file.write(offsets, 0, offsets.length, header.length);
}

/** Each row holds all its values of one channel, then of the next. A float takes two words. */
function interleaveRows(band: Tile, channels: StoredChannel[]): Uint16Array {
  const bits = new Int32Array(band.pixels.buffer, band.pixels.byteOffset, band.pixels.length);
  const stride = channelCountOf(band);
  const rowLength = band.rect.width * stride;
  const words = new Uint16Array(areaOf(band.rect) * wordsPerPixel(channels));
  let next = 0;
  for (let row = 0; row < bits.length; row += rowLength) {
    for (const { index, type } of channels) {
      const append = type === "half" ? appendHalves : appendFloats;
      next = append(bits.subarray(row + index, row + rowLength), stride, words, next);
    }
  }
  return words;
}

function appendHalves(bits: Int32Array, stride: number, words: Uint16Array, next: number): number {
  for (let i = 0; i < bits.length; i += stride) words[next++] = halfBits(bits[i]);
  return next;
}

function appendFloats(bits: Int32Array, stride: number, words: Uint16Array, next: number): number {
  for (let i = 0; i < bits.length; i += stride) {
    words[next++] = bits[i];
    words[next++] = bits[i] >> 16;
  }
  return next;
}

/** All low bytes, then all high bytes, each as its difference from the one before; then deflate, if that helps. */
function compress(words: Uint16Array): Uint8Array {
  const count = words.length;
  const differences = new Uint8Array(2 * count);
  let low = 128;
  let high = words[count - 1];
  for (let i = 0; i < count; i++) {
    const word = words[i];
    differences[i] = word - low + 128;
    differences[count + i] = (word >> 8) - high + 128;
    low = word;
    high = word >> 8;
  }
  const packed = deflateSync(differences, { ...REPRODUCIBLE_DEFLATE, chunkSize: differences.length + 64 });
  return packed.length < differences.length ? packed : new Uint8Array(words.buffer);
}
