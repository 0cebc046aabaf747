// B44 and B44A: 4 by 4 halves in 14 bytes, or in 3 if they are all equal. Other types are stored as they are.
import { log } from "../../math/index.js";
import { slicer, type Decompressor } from "./chunk.js";
import { halfTable } from "./half.js";

const toLinear = halfTable((value) => (value > 0 ? 8 * log(value) : 0));

/** A block with this shift or more is flat. */
const FLAT = 13;

export const readB44: Decompressor = (data, { planes }) => {
  const next = slicer(data);
  const block = new Uint16Array(16);
  for (const { channel, width, height, bytes, words } of planes) {
    if (channel.type !== "half") {
      bytes.set(next(bytes.length));
      continue;
    }
    const table = channel.isPerceptuallyLinear ? toLinear() : undefined;
    for (let top = 0; top < height; top += 4) {
      for (let left = 0; left < width; left += 4) {
        unpack(next, block);
        for (let i = 0; i < 16; i++) {
          const [x, y] = [left + (i >> 2), top + (i & 3)];
          // Words are coded so that their order is that of their values.
          const half = block[i] & 0x8000 ? block[i] & 0x7fff : 0xffff - block[i];
          if (x < width && y < height) words[y * width + x] = table ? table[half] : half;
        }
      }
    }
  }
};

/** One word, a shift, and 15 differences of six bits: down the first column, then from each column to the next. */
function unpack(next: (length: number) => Buffer, columns: Uint16Array): void {
  const head = next(3);
  const shift = head[2] >> 2;
  columns.fill(head.readUInt16BE());
  if (shift >= FLAT) return;
  const rest = next(11);
  for (let i = 1, at = 0, bits = head[2], bitCount = 2; i < 16; i++) {
    if (bitCount < 6) [bits, bitCount] = [(bits << 8) | rest[at++], bitCount + 8];
    bitCount -= 6;
    columns[i] = columns[i < 4 ? i - 1 : i - 4] + ((((bits >> bitCount) & 63) - 32) << shift);
  }
}
