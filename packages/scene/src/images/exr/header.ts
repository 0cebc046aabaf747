// The header of an OpenEXR file, after "OpenEXR File Layout".
import { NAMED_CHROMATICITIES } from "../primaries.js";
import type { Chromaticities } from "../raster.js";

const [TILED, DEEP, MULTI_PART] = [0x02, 0x08, 0x10];

/** By their numbers in a file. */
const PIXEL_TYPES = ["uint", "half", "float"] as const;
export type PixelType = (typeof PIXEL_TYPES)[number];

export const pixelTypeOf = (code: number): PixelType | undefined => PIXEL_TYPES[code];
export const bytesOf = (type: PixelType): number => (type === "half" ? 2 : 4);

export interface Channel {
  name: string;
  type: PixelType;
  /** Tells the lossy codecs that equal steps of its values look equal. */
  isPerceptuallyLinear: boolean;
  /** It has a sample wherever x and y are multiples of these. */
  xSampling: number;
  ySampling: number;
}

/** A rectangle of pixels. */
export interface Window {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One flat picture in a file. */
export interface Part {
  /** Absent in a file with one part, whose chunks do not state it. */
  number?: number;
  channels: Channel[];
  compression: number;
  dataWindow: Window;
  tile?: { width: number; height: number };
  chromaticities?: Chromaticities;
  isCubeMap: boolean;
  /** Where its table of chunk offsets starts. */
  table: number;
}

type Attributes = Map<string, Buffer>;

/** Leaves out the parts with deep pixels. */
export function readParts(bytes: Buffer): Part[] {
  const flags = bytes[5];
  const isMultiPart = (flags & MULTI_PART) !== 0;
  const headers: Attributes[] = [];
  let offset = 8;
  do {
    const attributes: Attributes = new Map();
    while (bytes[offset] !== 0) {
      const [name, nameEnd] = readName(bytes, offset);
      const [, typeEnd] = readName(bytes, nameEnd);
      offset = typeEnd + 4 + bytes.readUInt32LE(typeEnd);
      attributes.set(name, bytes.subarray(typeEnd + 4, offset));
    }
    headers.push(attributes);
    offset++;
  } while (isMultiPart && bytes[offset] !== 0);

  let nextTable = isMultiPart ? offset + 1 : offset;
  return headers.flatMap((attributes, number) => {
    const table = nextTable;
    nextTable += 8 * (attributes.get("chunkCount")?.readUInt32LE() ?? 0);
    const type = attributes.get("type")?.toString("latin1") ?? "";
    if (isMultiPart ? type.startsWith("deep") : flags & DEEP) return [];
    const isTiled = isMultiPart ? type === "tiledimage" : (flags & TILED) !== 0;
    return { ...describePart(attributes, isTiled), number: isMultiPart ? number : undefined, table };
  });
}

function describePart(attributes: Attributes, isTiled: boolean): Omit<Part, "table"> {
  const required = (name: string): Buffer => {
    const value = attributes.get(name);
    if (!value?.length) throw new Error(`its header has no ${name}`);
    return value;
  };
  const [x, y, lastX, lastY] = [0, 4, 8, 12].map((at) => required("dataWindow").readInt32LE(at));
  if (lastX < x || lastY < y) throw new Error("it has no pixels");
  const tile = isTiled
    ? { width: required("tiles").readUInt32LE(0), height: required("tiles").readUInt32LE(4) }
    : undefined;
  if (tile && tile.width * tile.height === 0) throw new Error("its tiles have no size");
  const primaries = attributes.get("chromaticities");
  return {
    channels: readChannels(required("channels")),
    compression: required("compression")[0],
    dataWindow: { x, y, width: lastX - x + 1, height: lastY - y + 1 },
    tile,
    chromaticities: primaries
      ? Array.from({ length: 8 }, (_, i) => primaries.readFloatLE(4 * i))
      : NAMED_CHROMATICITIES.get(attributes.get("colorInteropID")?.toString() ?? ""),
    isCubeMap: attributes.get("envmap")?.[0] === 1,
  };
}

function readChannels(list: Buffer): Channel[] {
  const channels: Channel[] = [];
  for (let offset = 0; list[offset] !== 0;) {
    const [name, at] = readName(list, offset);
    const type = pixelTypeOf(list.readUInt32LE(at));
    const [xSampling, ySampling] = [list.readInt32LE(at + 8), list.readInt32LE(at + 12)];
    if (!type || xSampling < 1 || ySampling < 1) throw new Error(`its channel ${name} cannot be used`);
    channels.push({ name, type, isPerceptuallyLinear: list[at + 4] !== 0, xSampling, ySampling });
    offset = at + 16;
  }
  return channels;
}

/** A text that ends with a zero, and the offset after it. */
export function readName(bytes: Buffer, offset: number): [name: string, end: number] {
  const end = bytes.indexOf(0, offset);
  if (end < 0 || end > offset + 255) throw new Error("its header does not end");
  return [bytes.toString("utf8", offset, end), end + 1];
}
