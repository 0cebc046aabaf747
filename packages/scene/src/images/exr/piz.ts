// PIZ: words are renumbered to close the gaps between those in use, then Haar transformed and Huffman coded.
import { slicer, type Decompressor } from "./chunk.js";
import { bytesOf } from "./header.js";
import { decodeHuffman } from "./huffman.js";

export const readPiz: Decompressor = (data, { planes, byteLength }) => {
  const next = slicer(data);
  const [firstByte, lastByte] = [next(2).readUInt16LE(), next(2).readUInt16LE()];
  if (lastByte >= 8192) throw new Error("its table of values is too large");
  const bitmap = next(Math.max(lastByte - firstByte + 1, 0));
  // Zero is always in use.
  const used = new Uint16Array(65_536);
  let greatest = 0;
  for (let word = Math.max(8 * firstByte, 1); word < 8 * (firstByte + bitmap.length); word++) {
    if ((bitmap[(word >> 3) - firstByte] >> (word & 7)) & 1) used[++greatest] = word;
  }

  const coded = decodeHuffman(next(next(4).readInt32LE()), byteLength / 2);
  let start = 0;
  for (const { channel, width, height, words } of planes) {
    const step = bytesOf(channel.type) / 2;
    for (let word = 0; word < step; word++) {
      inverseHaar(coded.subarray(start + word), width, height, step, greatest < 1 << 14 ? unpair : unpairModulo);
    }
    for (let i = 0; i < words.length; i++) words[i] = used[coded[start + i]];
    start += words.length;
  }
};

/** Turns a mean at `a` and a difference at `b` back into two words. */
type Unpair = (words: Uint16Array, a: number, b: number) => void;

const unpair: Unpair = (words, a, b) => {
  const difference = (words[b] << 16) >> 16;
  const first = words[a] + (difference & 1) + (difference >> 1);
  words[a] = first;
  words[b] = first - difference;
};

/** For words whose differences would overflow. */
const unpairModulo: Unpair = (words, a, b) => {
  const difference = words[b];
  const second = words[a] - (difference >> 1);
  words[a] = difference + second - 0x8000;
  words[b] = second;
};

/** In place, from the coarsest level down. Samples are `step` words apart. */
function inverseHaar(words: Uint16Array, width: number, height: number, step: number, undo: Unpair): void {
  const row = width * step;
  for (let gap = (1 << (31 - Math.clz32(Math.min(width, height) | 1))) >> 1; gap >= 1; gap >>= 1) {
    const [right, down] = [gap * step, gap * row];
    const pairedWidth = (width - (width % (2 * gap))) * step;
    let y = 0;
    for (; y + 2 * gap <= height; y += 2 * gap) {
      let at = y * row;
      for (const end = at + pairedWidth; at < end; at += 2 * right) {
        undo(words, at, at + down);
        undo(words, at + right, at + right + down);
        undo(words, at, at + right);
        undo(words, at + down, at + right + down);
      }
      if (width & gap) undo(words, at, at + down);
    }
    if (height & gap) for (let at = y * row; at < y * row + pairedWidth; at += 2 * right) undo(words, at, at + right);
  }
}
