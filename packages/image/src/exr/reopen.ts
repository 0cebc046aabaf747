import { readFile } from "node:fs/promises";
import { inflateSync } from "node:zlib";
import { pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { BAND_ROWS, regionOf, type Picture, type PictureShape } from "../picture.js";
import { areaOf } from "../rects.js";
import { stitch } from "../stitch.js";
import { halfValue } from "./half.js";
import { encodeHeader, storedChannels, wordsPerPixel } from "./layout.js";

/** Reads back a file that `writeImage` wrote for this shape and format, to encode it another way. It reads no other. */
export async function reopenExr(path: string, shape: PictureShape, { half }: { half: boolean }): Promise<Picture> {
  const file = await readFile(path);
  const channels = storedChannels(shape, half);
  const offsetTable = encodeHeader(shape, channels).length;
  const stride = pictureChannelsOf(shape.settings).length;

  function read(band: Rect): Tile {
    const block = Number(file.readBigUInt64LE(offsetTable + (8 * (band.y - regionOf(shape).y)) / BAND_ROWS));
    const data = file.subarray(block + 8, block + 8 + file.readInt32LE(block + 4));
    const bytes = data.length < 2 * wordsPerPixel(channels) * areaOf(band) ? decompress(data) : data;
    const tile = stitch(band, stride);
    let next = 0;
    for (let row = 0; row < band.height; row++) {
      for (const { index, type } of channels) {
        for (let pixel = row * band.width; pixel < (row + 1) * band.width; pixel++) {
          tile.pixels[pixel * stride + index] =
            type === "half" ? halfValue(bytes.readUInt16LE(next)) : bytes.readFloatLE(next);
          next += type === "half" ? 2 : 4;
        }
      }
    }
    return tile;
  }
  return { ...shape, read };
}

function decompress(data: Buffer): Buffer {
  const split = inflateSync(data);
  for (let i = 1; i < split.length; i++) split[i] += split[i - 1] - 128;
  const bytes = Buffer.alloc(split.length);
  for (let i = 0; i < split.length; i++) bytes[i] = split[(i >> 1) + (i & 1) * (split.length / 2)];
  return bytes;
}
