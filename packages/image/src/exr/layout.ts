// Single-part scan-line files with ZIP compression: https://openexr.com/en/latest/OpenEXRFileLayout.html
import { readSync } from "node:fs";
import { channelGroupsOf, type Rect } from "@rayfarm/core/tile";
import { regionOf, type PictureShape } from "../picture.js";
import { rectOf } from "../rects.js";
import { attribute, floats, int32s, optionalAttributes, text } from "./attributes.js";

const MAGIC = 20000630;
const VERSION = 2;
/** Set in the version where a name is longer than 31 bytes. */
const LONG_NAMES = 0x400;
const PIXEL_TYPE = { half: 1, float: 2 };
const ZIP_COMPRESSION = 3;
const TOP_ROW_FIRST = 0;

export interface StoredChannel {
  name: string;
  /** Among a tile's channels. */
  index: number;
  type: keyof typeof PIXEL_TYPE;
}

/** In the order of their names, as the format demands. */
export function storedChannels({ settings }: PictureShape, half: boolean): StoredChannel[] {
  const stored = channelGroupsOf(settings)
    .flatMap((group) => group.names.map((name) => ({ name, group })))
    .flatMap(({ name, group }, index): StoredChannel[] =>
      (group.isStored?.(settings) ?? true)
        ? [{ name, index, type: half && !group.needsFullFloat ? "half" : "float" }]
        : [],
    );
  // Blender looks for the picture within the view layer, and other programs outside any.
  const layer = settings.blenderPasses?.layer;
  const combined = Array.from(layer === undefined ? "" : "RGBA", (channel, index): StoredChannel => {
    return { name: `${layer}.Combined.${channel}`, index, type: half ? "half" : "float" };
  });
  // The Cryptomatte node of Blender 4 finds nothing in a view layer that follows channels outside any.
  const isAlone = settings.blenderPasses?.names.some((name) => name.startsWith("Crypto"));
  return [...stored.filter(({ index }) => !isAlone || index >= combined.length), ...combined].sort((a, b) =>
    Buffer.compare(text(a.name), text(b.name)),
  );
}

/** A region becomes the data window, so that compositors put it in its place in the frame. */
export function encodeHeader(picture: PictureShape, channels: StoredChannel[]): Buffer {
  const list = channels.flatMap(({ name, type }) => [text(name), int32s(PIXEL_TYPE[type], 0, 1, 1)]);
  const box = ({ x, y, width, height }: Rect): Buffer => int32s(x, y, x + width - 1, y + height - 1);
  const hasLongNames = channels.some(({ name }) => Buffer.byteLength(name) > 31);
  return Buffer.concat([
    int32s(MAGIC, VERSION | (hasLongNames ? LONG_NAMES : 0)),
    attribute("channels", "chlist", Buffer.concat([...list, text("")])),
    attribute("compression", "compression", Buffer.of(ZIP_COMPRESSION)),
    attribute("dataWindow", "box2i", box(regionOf(picture))),
    attribute("displayWindow", "box2i", box(rectOf(picture.settings))),
    attribute("lineOrder", "lineOrder", Buffer.of(TOP_ROW_FIRST)),
    attribute("pixelAspectRatio", "float", floats(1)),
    attribute("screenWindowCenter", "v2f", floats(0, 0)),
    attribute("screenWindowWidth", "float", floats(1)),
    ...optionalAttributes(picture),
    text(""),
  ]);
}

/** Where the table of offsets starts in an open file. */
export function headerLengthOf(file: number): number {
  // An attribute starts with two names and its size.
  const start = Buffer.alloc(2 * 256 + 4);
  for (let position = 8; ;) {
    if (readSync(file, start, 0, start.length, position) === 0) throw new Error("An EXR's header is cut short.");
    if (start[0] === 0) return position + 1;
    const sizeAt = start.indexOf(0, start.indexOf(0) + 1) + 1;
    position += sizeAt + 4 + start.readUInt32LE(sizeAt);
  }
}

export function wordsPerPixel(channels: StoredChannel[]): number {
  return channels.reduce((sum, { type }) => sum + (type === "half" ? 1 : 2), 0);
}
