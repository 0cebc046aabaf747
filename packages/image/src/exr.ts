// Single-part scan-line files with ZIP compression: https://openexr.com/en/latest/OpenEXRFileLayout.html
import type { FileHandle } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import { channelsOf, type Channel, type Rect, type Tile } from "@rayfarm/core/tile";
import { REPRODUCIBLE_DEFLATE } from "./deflate.js";
import { halfBits } from "./half.js";
import { BAND_ROWS, bandsOf, regionOf, type Picture } from "./picture.js";
import { areaOf, rectOf } from "./rects.js";
import { channelCountOf } from "./stitch.js";

const MAGIC = 20000630;
const VERSION = 2;
const PIXEL_TYPE = { half: 1, float: 2 };
const ZIP_COMPRESSION = 3;
const TOP_ROW_FIRST = 0;

/** Halves hold whole numbers only up to 2,048, and too few digits of a distance. */
const ALWAYS_FLOAT: readonly Channel[] = ["depth.Z", "id.V", "samples.V"];

interface StoredChannel {
  name: Channel;
  /** Among a tile's channels. */
  index: number;
  type: keyof typeof PIXEL_TYPE;
}

/** A region becomes the data window, so that compositors put it in its place in the frame. */
export async function writeExr(file: FileHandle, picture: Picture, { half }: { half: boolean }): Promise<void> {
  const channels = storedChannels(picture, half);
  const region = regionOf(picture);
  const header = encodeHeader(channels, region, rectOf(picture.settings));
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

/** In the order of their names, as the format demands. */
function storedChannels({ settings }: Picture, half: boolean): StoredChannel[] {
  const isWanted = (name: Channel): boolean => {
    if (name === "A") return settings.transparent;
    return !name.includes(".") || (settings.passes && name !== "variance.V");
  };
  return channelsOf(settings)
    .map((name, index): StoredChannel => {
      return { name, index, type: half && !ALWAYS_FLOAT.includes(name) ? "half" : "float" };
    })
    .filter(({ name }) => isWanted(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function encodeHeader(channels: StoredChannel[], dataWindow: Rect, displayWindow: Rect): Buffer {
  const list = channels.flatMap(({ name, type }) => [text(name), int32s(PIXEL_TYPE[type], 0, 1, 1)]);
  const box = ({ x, y, width, height }: Rect): Buffer => int32s(x, y, x + width - 1, y + height - 1);
  const attribute = (name: string, type: string, value: Buffer): Buffer =>
    Buffer.concat([text(name), text(type), int32s(value.length), value]);
  return Buffer.concat([
    int32s(MAGIC, VERSION),
    attribute("channels", "chlist", Buffer.concat([...list, text("")])),
    attribute("compression", "compression", Buffer.of(ZIP_COMPRESSION)),
    attribute("dataWindow", "box2i", box(dataWindow)),
    attribute("displayWindow", "box2i", box(displayWindow)),
    attribute("lineOrder", "lineOrder", Buffer.of(TOP_ROW_FIRST)),
    attribute("pixelAspectRatio", "float", floats(1)),
    attribute("screenWindowCenter", "v2f", floats(0, 0)),
    attribute("screenWindowWidth", "float", floats(1)),
    text(""),
  ]);
}

/** Each row holds all its values of one channel, then of the next. A float takes two words. */
function interleaveRows(band: Tile, channels: StoredChannel[]): Uint16Array {
  const bits = new Int32Array(band.pixels.buffer, band.pixels.byteOffset, band.pixels.length);
  const stride = channelCountOf(band);
  const rowLength = band.rect.width * stride;
  const wordsPerPixel = channels.reduce((sum, { type }) => sum + (type === "half" ? 1 : 2), 0);
  const words = new Uint16Array(areaOf(band.rect) * wordsPerPixel);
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

function text(value: string): Buffer {
  return Buffer.from(`${value}\0`);
}

// Little-endian, like every machine that runs WebAssembly.
function int32s(...values: number[]): Buffer {
  return Buffer.from(Int32Array.from(values).buffer);
}

function floats(...values: number[]): Buffer {
  return Buffer.from(Float32Array.from(values).buffer);
}
