import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import { BAND_ROWS, regionOf, type PictureShape } from "../picture.js";
import { encodeHeader, headerLengthOf, storedChannels } from "./layout.js";

/**
 * The bytes that `writeImage` gives for `shape` in full floats, from the file that it wrote for the same pixels with
 * other metadata. No pixel is decoded.
 */
export async function restampExr(path: string, shape: PictureShape): Promise<{ stream: Readable; bytes: number }> {
  const header = encodeHeader(shape, storedChannels(shape, false));
  const offsets = Buffer.alloc(8 * Math.ceil(regionOf(shape).height / BAND_ROWS));
  const file = await open(path);
  try {
    const oldLength = headerLengthOf(file.fd);
    await file.read(offsets, 0, offsets.length, oldLength);
    const growth = header.length - oldLength;
    for (let at = 0; at < offsets.length; at += 8)
      offsets.writeBigUInt64LE(offsets.readBigUInt64LE(at) + BigInt(growth), at);
    const bytes = (await file.stat()).size + growth;
    const stream: Readable = file.createReadStream({ start: oldLength + offsets.length, highWaterMark: 1 << 20 });
    stream.unshift(Buffer.concat([header, offsets]));
    return { stream, bytes };
  } catch (error) {
    await file.close();
    throw error;
  }
}
