// Single-part scan-line files with ZIP compression: https://openexr.com/en/latest/OpenEXRFileLayout.html
import { channelGroupsOf, type Channel, type Rect } from "@rayfarm/core/tile";
import { regionOf, type PictureShape } from "../picture.js";
import { rectOf } from "../rects.js";

const MAGIC = 20000630;
const VERSION = 2;
const PIXEL_TYPE = { half: 1, float: 2 };
const ZIP_COMPRESSION = 3;
const TOP_ROW_FIRST = 0;

export interface StoredChannel {
  name: Channel;
  /** Among a tile's channels. */
  index: number;
  type: keyof typeof PIXEL_TYPE;
}

/** In the order of their names, as the format demands. */
export function storedChannels({ settings }: PictureShape, half: boolean): StoredChannel[] {
  return channelGroupsOf(settings)
    .flatMap((group) => group.names.map((name) => ({ name, group })))
    .flatMap(({ name, group }, index): StoredChannel[] =>
      (group.isStored?.(settings) ?? true)
        ? [{ name, index, type: half && !group.needsFullFloat ? "half" : "float" }]
        : [],
    )
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A region becomes the data window, so that compositors put it in its place in the frame. */
export function encodeHeader(picture: PictureShape, channels: StoredChannel[]): Buffer {
  const list = channels.flatMap(({ name, type }) => [text(name), int32s(PIXEL_TYPE[type], 0, 1, 1)]);
  const box = ({ x, y, width, height }: Rect): Buffer => int32s(x, y, x + width - 1, y + height - 1);
  const attribute = (name: string, type: string, value: Buffer): Buffer =>
    Buffer.concat([text(name), text(type), int32s(value.length), value]);
  return Buffer.concat([
    int32s(MAGIC, VERSION),
    attribute("channels", "chlist", Buffer.concat([...list, text("")])),
    attribute("compression", "compression", Buffer.of(ZIP_COMPRESSION)),
    attribute("dataWindow", "box2i", box(regionOf(picture))),
    attribute("displayWindow", "box2i", box(rectOf(picture.settings))),
    attribute("lineOrder", "lineOrder", Buffer.of(TOP_ROW_FIRST)),
    attribute("pixelAspectRatio", "float", floats(1)),
    attribute("screenWindowCenter", "v2f", floats(0, 0)),
    attribute("screenWindowWidth", "float", floats(1)),
    text(""),
  ]);
}

export function wordsPerPixel(channels: StoredChannel[]): number {
  return channels.reduce((sum, { type }) => sum + (type === "half" ? 1 : 2), 0);
}

function text(value: string): Buffer {
  return Buffer.from(`${value}\0`);
}

// Little-endian, like every machine that runs WebAssembly.
export function int32s(...values: number[]): Buffer {
  return Buffer.from(Int32Array.from(values).buffer);
}

function floats(...values: number[]): Buffer {
  return Buffer.from(Float32Array.from(values).buffer);
}
