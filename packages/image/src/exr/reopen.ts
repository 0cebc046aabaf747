import { closeSync, openSync, readSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { BAND_ROWS, regionOf, type PictureShape } from "../picture.js";
import { areaOf } from "../rects.js";
import { stitch } from "../stitch.js";
import { halfValue } from "./half.js";
import { headerLengthOf, storedChannels, wordsPerPixel } from "./layout.js";

const ALPHA = 3;

/** Reads back a file that `writeImage` wrote for this shape and format, to encode it another way. It reads no other. */
export function reopenExr(
  path: string,
  shape: PictureShape,
  { half }: { half: boolean },
): PictureShape & { read(band: Rect): Tile } {
  const channels = storedChannels(shape, half);
  const stride = pictureChannelsOf(shape.settings).length;

  function read(band: Rect): Tile {
    const data = readBlock(path, (band.y - regionOf(shape).y) / BAND_ROWS);
    const bytes = data.length < 2 * wordsPerPixel(channels) * areaOf(band) ? decompress(data) : data;
    const tile = stitch(band, stride);
    if (!shape.settings.transparent) for (let at = ALPHA; at < tile.pixels.length; at += stride) tile.pixels[at] = 1;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let next = 0;
    for (let row = 0; row < band.height; row++) {
      for (const { index, type } of channels) {
        const isHalf = type === "half";
        for (let pixel = row * band.width; pixel < (row + 1) * band.width; pixel++) {
          tile.pixels[pixel * stride + index] = isHalf
            ? halfValue(view.getUint16(next, true))
            : view.getFloat32(next, true);
          next += isHalf ? 2 : 4;
        }
      }
    }
    return tile;
  }
  return { ...shape, read };
}

function readBlock(path: string, index: number): Buffer {
  const file = openSync(path, "r");
  const read = (position: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(file, bytes, 0, length, position) < length) throw new Error(`${path} is cut short.`);
    return bytes;
  };
  try {
    const block = Number(read(headerLengthOf(file) + 8 * index, 8).readBigUInt64LE());
    return read(block + 8, read(block + 4, 4).readInt32LE());
  } finally {
    closeSync(file);
  }
}

function decompress(data: Buffer): Buffer {
  const split = inflateSync(data);
  for (let i = 1; i < split.length; i++) split[i] += split[i - 1] - 128;
  const bytes = Buffer.alloc(split.length);
  for (let i = 0; i < split.length; i++) bytes[i] = split[(i >> 1) + (i & 1) * (split.length / 2)];
  return bytes;
}
