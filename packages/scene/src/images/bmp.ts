// Windows and OS/2 bitmaps. Of eight kinds that ffmpeg writes, bmp-ts misreads five, fast-bmp six and decode-bmp three.
import { SceneError } from "../error.js";
import { ignoreEmptyAlpha, type RasterReader } from "./raster.js";

const [PLAIN, RLE_8, RLE_4, MASKS, MASKS_WITH_ALPHA] = [0, 1, 2, 3, 6];
const FILE_HEADER_BYTES = 14;

export const readBmp: RasterReader = (bytes, label) => {
  const [start, headerBytes] = [bytes.readUInt32LE(10), bytes.readUInt32LE(14)];
  const isOs2 = headerBytes === 12;
  const [width, signedHeight, bits, compression] = isOs2
    ? [bytes.readUInt16LE(18), bytes.readUInt16LE(20), bytes.readUInt16LE(24), PLAIN]
    : [bytes.readInt32LE(18), bytes.readInt32LE(22), bytes.readUInt16LE(28), bytes.readUInt32LE(30)];
  const height = Math.abs(signedHeight);
  const hasMasks = compression === MASKS || compression === MASKS_WITH_ALPHA;
  if (![1, 2, 4, 8, 16, 24, 32].includes(bits) || (compression > RLE_4 && !hasMasks)) {
    throw new SceneError(`${label} is a kind of BMP that cannot be read. Convert it to PNG.`);
  }
  const masks = hasMasks
    ? [54, 58, 62, 66].map((at) => (at < 66 || headerBytes > 52 || compression !== MASKS ? bytes.readUInt32LE(at) : 0))
    : bits === 16
      ? [0x7c00, 0x3e0, 0x1f, 0]
      : [0xff_0000, 0xff00, 0xff, bits === 32 ? 0xff00_0000 : 0];
  return {
    width,
    height,
    hasAlpha: masks[3] !== 0,
    async decode() {
      const rgba = new Uint8Array(4 * width * height);
      const shifts = masks.map((mask) => 31 - Math.clz32(mask & -mask));
      const factors = masks.map((mask, i) => mask && 255 / (mask >>> shifts[i]));
      const put: PutPixel = (x, y, value) => {
        const out = 4 * ((signedHeight > 0 ? height - 1 - y : y) * width + x);
        const color = bits > 8 ? value : bytes.readUIntLE(FILE_HEADER_BYTES + headerBytes + value * (isOs2 ? 3 : 4), 3);
        for (let i = 0; i < 4; i++) rgba[out + i] = ((color & masks[i]) >>> shifts[i]) * factors[i] + 0.5;
      };
      const read = compression === RLE_8 || compression === RLE_4 ? readRuns : readRows;
      read(bytes.subarray(start), { width, height, bits }, put);
      return ignoreEmptyAlpha(rgba);
    },
  };
};

type PutPixel = (x: number, y: number, value: number) => void;
type Layout = Record<"width" | "height" | "bits", number>;

/** Pixel `index` of those that start at `offset`. */
function valueAt(data: Buffer, offset: number, index: number, bits: number): number {
  if (bits >= 8) return data.readUIntLE(offset + (index * bits) / 8, bits / 8);
  return (data.readUInt8(offset + ((index * bits) >> 3)) >> (8 - bits - ((index * bits) & 7))) & ((1 << bits) - 1);
}

function readRows(data: Buffer, { width, height, bits }: Layout, put: PutPixel): void {
  const stride = 4 * Math.ceil((width * bits) / 32);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) put(x, y, valueAt(data, y * stride, x, bits));
}

/** Pairs of a count and a value. After a count of 0 comes the end of a row (0) or of all (1), a jump (2), or literals. */
function readRuns(data: Buffer, { width, height, bits }: Layout, put: PutPixel): void {
  for (let at = 0, x = 0, y = 0; y < height;) {
    const [count, code] = [data.readUInt8(at), data.readUInt8(at + 1)];
    at += 2;
    if (count > 0) {
      for (let i = 0; i < count && x < width; i++) put(x++, y, valueAt(data, at - 1, bits === 4 ? i % 2 : 0, bits));
    } else if (code > 2) {
      for (let i = 0; i < code && x < width; i++) put(x++, y, valueAt(data, at, i, bits));
      at += 2 * Math.ceil((code * bits) / 16);
    } else if (code === 2) {
      x += data.readUInt8(at++);
      y += data.readUInt8(at++);
    } else {
      [x, y] = [0, code === 0 ? y + 1 : height];
    }
  }
}
