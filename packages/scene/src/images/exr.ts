import parseExr from "parse-exr";
import { asSceneError, SceneError } from "../error.js";
import type { EnvironmentImage } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";

const FLOAT_OUTPUT = 1015;
const [TILED, LONG_NAMES] = [0x02, 0x04];

/** By compression: none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA, DWAB. */
const ROWS_PER_BLOCK = [1, 1, 1, 16, 32, 16, 32, 32, 32, 256];

export function readExr(bytes: Buffer, label: string): EnvironmentImage {
  try {
    const { width, height, data } = parseExr(tidy(bytes, label), FLOAT_OUTPUT);
    const channels = data.length / (width * height);
    const channelStep = channels === 1 ? 0 : 1;
    const pixels = new Float32Array(width * height * 3);
    // The library gives the bottom row first.
    for (let y = height - 1, out = 0; y >= 0; y--) {
      for (let i = y * width * channels; i < (y + 1) * width * channels; i += channels) {
        for (let channel = 0; channel < 3; channel++) pixels[out++] = data[i + channel * channelStep];
      }
    }
    return { width, height, pixels };
  } catch (error) {
    throw asSceneError(`${label} is damaged, cut short, or a kind of EXR that cannot be read`, error);
  }
}

/** The attributes that the library needs: each one's type, and the form of its value in hexadecimal. */
const NEEDED = {
  // Each channel is a name, a pixel type, four bytes of no concern, and a sampling of 1 by 1.
  channels: ["chlist", /^(((?!00)..)+000[012]000000.{8}0100000001000000)+00$/],
  compression: ["compression", /^0\d$/],
  dataWindow: ["box2i", /^.{32}$/],
  tiles: ["tiledesc", /^.{18}$/],
} as const;

/**
 * The library allocates whatever a header claims, prints about attributes that it does not know, misplaces rows that
 * are stored bottom first, and looks for the end of a name for ever. So it gets a checked copy: only what it needs,
 * in rising order, and followed by zeros.
 */
function tidy(bytes: Buffer, label: string): ArrayBuffer {
  if ((bytes[5] & ~(TILED | LONG_NAMES)) !== 0)
    throw new SceneError(`${label} is deep or multi-part. Save a flat EXR.`);
  const { attributes, end } = readHeader(bytes);
  const header = [bytes.subarray(0, 8), attribute("lineOrder", "lineOrder", Buffer.of(0))];
  const keep = (name: keyof typeof NEEDED): Buffer => {
    const [type, form] = NEEDED[name];
    const value = attributes.get(name);
    if (!value || !form.test(value.toString("hex"))) throw new Error(`its ${name} cannot be used`);
    header.push(attribute(name, type, value));
    return value;
  };
  keep("channels");
  const [compression] = keep("compression");
  const window = keep("dataWindow");
  const [width, height] = [0, 4].map((at) => window.readInt32LE(at + 8) - window.readInt32LE(at) + 1);
  if (width < 1 || height < 1) throw new Error("it has no pixels");
  checkLimit(label, width * height, "pixels", LIMITS.environmentPixels);

  const isTiled = (bytes[5] & TILED) !== 0;
  if (isTiled) keep("tiles");
  const body = isTiled
    ? [wholeTiles(bytes, end)]
    : sortBlocks(bytes, end, Math.ceil(height / ROWS_PER_BLOCK[compression]));
  return new Uint8Array(Buffer.concat([...header, Buffer.of(0), ...body, Buffer.alloc(1 << 17)])).buffer;
}

function attribute(name: string, type: string, value: Buffer): Buffer {
  const size = Buffer.alloc(4);
  size.writeUInt32LE(value.length);
  return Buffer.concat([Buffer.from(`${name}\0${type}\0`), size, value]);
}

function readHeader(bytes: Buffer): { attributes: Map<string, Buffer>; end: number } {
  const attributes = new Map<string, Buffer>();
  let offset = 8;
  while (bytes[offset] !== 0) {
    const nameEnd = bytes.indexOf(0, offset);
    const typeEnd = bytes.indexOf(0, nameEnd + 1);
    if (nameEnd < 0 || typeEnd < 0) throw new Error("its header does not end");
    const end = typeEnd + 5 + bytes.readUInt32LE(typeEnd + 1);
    attributes.set(bytes.toString("latin1", offset, nameEnd), bytes.subarray(typeEnd + 5, end));
    offset = end;
  }
  return { attributes, end: offset + 1 };
}

/** The offset table, which the library skips, and then the blocks from the top down. */
function sortBlocks(bytes: Buffer, start: number, count: number): Buffer[] {
  const blocks = [];
  for (let offset = start + 8 * count; blocks.length < count;) {
    const end = offset + 8 + bytes.readUInt32LE(offset + 4);
    if (end > bytes.length) throw new Error("its pixels end early");
    blocks.push(bytes.subarray(offset, end));
    offset = end;
  }
  return [bytes.subarray(start, start + 8 * count), ...blocks.sort((a, b) => a.readInt32LE() - b.readInt32LE())];
}

/** The offset table and the tiles. The table ends where the nearest tile begins. */
function wholeTiles(bytes: Buffer, start: number): Buffer {
  for (let at = start, first = Infinity; at < first; at += 8) {
    const tile = Number(bytes.readBigUInt64LE(at));
    if (tile + 20 + bytes.readUInt32LE(tile + 16) > bytes.length) throw new Error("its pixels end early");
    first = Math.min(first, tile);
  }
  return bytes.subarray(start);
}
