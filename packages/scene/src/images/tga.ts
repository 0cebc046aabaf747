// Truevision TGA. tga-js misreads 16-bit colour, and @lunapaint/tga-codec installs 289 MB.
import { ignoreEmptyAlpha, type RasterReader } from "./raster.js";

const HEADER_BYTES = 18;
const [PALETTE, GREY, RUN_LENGTH] = [1, 3, 8];
const [RIGHT_TO_LEFT, TOP_DOWN] = [16, 32];

export const readTga: RasterReader = (bytes) => {
  const [firstEntry, entries, width, height] = [3, 5, 12, 14].map((at) => bytes.readUInt16LE(at));
  const [kind, descriptor] = [bytes[2] & 3, bytes[17]];
  const [entryBytes, pixelBytes] = [Math.ceil(bytes[7] / 8), Math.ceil(bytes[16] / 8)];
  const palette = HEADER_BYTES + bytes[0];
  const colorBytes = kind === PALETTE ? entryBytes : pixelBytes;

  /** As 0xAARRGGBB. The attribute bit of 16-bit colour is too seldom alpha to be trusted. */
  const colorAt = (offset: number): number => {
    const at = kind === PALETTE ? palette + (bytes.readUIntLE(offset, pixelBytes) - firstEntry) * entryBytes : offset;
    const value = bytes.readUIntLE(at, colorBytes);
    if (kind === GREY) return ((value >> 8) << 24) | ((value & 255) * 0x01_0101);
    if (colorBytes !== 2) return value;
    const widen = (shift: number): number => Math.round((((value >> shift) & 31) * 255) / 31);
    return (widen(10) << 16) | (widen(5) << 8) | widen(0);
  };

  return {
    width,
    height,
    hasAlpha: colorBytes === (kind === GREY ? 2 : 4),
    async decode() {
      const rgba = new Uint8Array(4 * width * height);
      // A packet is up to 128 pixels, or one that stands that often. It may run on into the next row.
      let [offset, left, isRun] = [
        palette + bytes[1] * entries * entryBytes,
        bytes[2] & RUN_LENGTH ? 0 : Infinity,
        false,
      ];
      for (let y = 0; y < height; y++) {
        const row = (descriptor & TOP_DOWN ? y : height - 1 - y) * width;
        for (let x = 0; x < width; x++) {
          if (left === 0) [left, isRun] = [(bytes[offset] & 127) + 1, bytes[offset++] > 127];
          const color = colorAt(offset);
          if (--left === 0 || !isRun) offset += pixelBytes;
          const out = 4 * (row + (descriptor & RIGHT_TO_LEFT ? width - 1 - x : x));
          rgba[out] = color >> 16;
          rgba[out + 1] = color >> 8;
          rgba[out + 2] = color;
          rgba[out + 3] = color >> 24;
        }
      }
      return ignoreEmptyAlpha(rgba);
    },
  };
};
