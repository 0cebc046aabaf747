import parseExr from "parse-exr";
import { blame, SceneError } from "../error.js";
import type { EnvironmentImage } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";

const FLOAT_OUTPUT = 1015;
const [TILED, DEEP_OR_MULTIPART] = [0x02, 0x18];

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
    throw blame(`${label} is damaged, cut short, or a kind of EXR that cannot be read`, error);
  }
}

/**
 * The library hangs on a cut header, allocates whatever it claims, prints about attributes that it does not know, and
 * misplaces rows that are stored bottom first. So it gets a checked copy: only what it needs, in rising order.
 */
function tidy(bytes: Buffer, label: string): ArrayBuffer {
  if ((bytes[5] & DEEP_OR_MULTIPART) !== 0) throw new SceneError(`${label} is deep or multi-part. Save a flat EXR.`);
  const { attributes, end } = readHeader(bytes);
  const required = (name: string): Attribute => {
    const attribute = attributes.get(name);
    if (!attribute) throw new Error(`it has no ${name}`);
    return attribute;
  };
  const [left, top, right, bottom] = [0, 4, 8, 12].map((at) => required("dataWindow").value.readInt32LE(at));
  const [width, height] = [right - left + 1, bottom - top + 1];
  if (width < 1 || height < 1) throw new Error("it has no pixels");
  checkLimit(label, width * height, "pixels", LIMITS.environmentPixels);

  const isTiled = (bytes[5] & TILED) !== 0;
  const kept = ["channels", "compression", "dataWindow", ...(isTiled ? ["tiles"] : [])].map(required);
  const body = isTiled
    ? [bytes.subarray(end)]
    : sortBlocks(bytes, end, Math.ceil(height / ROWS_PER_BLOCK[required("compression").value[0]]));
  const risingOrderAndEnd = Buffer.from("lineOrder\0lineOrder\0\x01\0\0\0\0\0", "latin1");
  const header = [bytes.subarray(0, 8), ...kept.map(({ whole }) => whole), risingOrderAndEnd];
  return new Uint8Array(Buffer.concat([...header, ...body])).buffer;
}

interface Attribute {
  whole: Buffer;
  value: Buffer;
}

function readHeader(bytes: Buffer): { attributes: Map<string, Attribute>; end: number } {
  const attributes = new Map<string, Attribute>();
  let offset = 8;
  while (bytes[offset] !== 0) {
    const nameEnd = bytes.indexOf(0, offset);
    const typeEnd = bytes.indexOf(0, nameEnd + 1);
    if (nameEnd < 0 || typeEnd < 0) throw new Error("its header does not end");
    const end = typeEnd + 5 + bytes.readUInt32LE(typeEnd + 1);
    attributes.set(bytes.toString("latin1", offset, nameEnd), {
      whole: bytes.subarray(offset, end),
      value: bytes.subarray(typeEnd + 5, end),
    });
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
