// The canonical Huffman code of PIZ and DWA. Its symbols are 16-bit words and one more, which repeats the last word.

const LONGEST_CODE = 58;
/** Codes up to this length are decoded by one look-up. */
const TABLE_BITS = 12;
const HEADER_BYTES = 20;

/** Reads from the highest bit down. Past the end there are zeros. */
class BitReader {
  constructor(
    private readonly bytes: Uint8Array,
    public position: number,
  ) {}

  /** At most 17 bits. */
  peek(count: number): number {
    const { bytes, position } = this;
    const at = position >>> 3;
    const window = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
    return ((window << (position & 7)) & 0xff_ffff) >>> (24 - count);
  }

  read(count: number): number {
    const value = this.peek(count);
    this.position += count;
    return value;
  }
}

interface Code {
  /** By length: the least code, which is also the number of prefixes of longer codes, and the symbols in order. */
  first: number[];
  symbols: number[][];
  /** By the next bits: a symbol times 64 plus its length, or 0 where the code is longer. */
  table: Int32Array;
}

export function decodeHuffman(data: Buffer, count: number): Uint16Array {
  const words = new Uint16Array(count);
  if (count === 0) return words;
  const [least, repeat, bitCount] = [0, 4, 12].map((at) => data.readUInt32LE(at));
  if (repeat > 65_536) throw new Error("its Huffman table is too large");
  const bits = new BitReader(data, 8 * HEADER_BYTES);
  const code = readCode(bits, least, repeat);
  const end = (bits.position = 8 * Math.ceil(bits.position / 8)) + bitCount;
  if (end > 8 * data.length) throw new Error("its pixels end early");

  let out = 0;
  while (out < count && bits.position < end) {
    const entry = code.table[bits.peek(TABLE_BITS)];
    bits.position += entry & 63;
    const symbol = entry === 0 ? readLongCode(bits, code) : entry >>> 6;
    if (symbol === repeat) {
      for (const last = words[out - 1], stop = out + bits.read(8); out < stop;) words[out++] = last;
    } else {
      words[out++] = symbol;
    }
  }
  if (out !== count) throw new Error("its Huffman codes do not add up");
  return words;
}

/** Each symbol's length takes six bits. The values from 59 up stand for runs of unused symbols. */
function readCode(bits: BitReader, least: number, greatest: number): Code {
  const symbols = Array.from({ length: LONGEST_CODE + 1 }, (): number[] => []);
  for (let symbol = least; symbol <= greatest;) {
    const length = bits.read(6);
    if (length > LONGEST_CODE) symbol += length === 63 ? bits.read(8) + 6 : length - 57;
    else symbols[length].push(symbol++);
  }
  const first = symbols.map(() => 0);
  for (let length = LONGEST_CODE; length > 1; length--)
    first[length - 1] = (first[length] + symbols[length].length) >> 1;
  const table = new Int32Array(1 << TABLE_BITS);
  for (let length = 1; length <= TABLE_BITS; length++) {
    if (first[length] + symbols[length].length > 1 << length) throw new Error("its Huffman table is not a code");
    const span = 1 << (TABLE_BITS - length);
    symbols[length].forEach((symbol, i) => {
      table.fill(symbol * 64 + length, (first[length] + i) * span, (first[length] + i + 1) * span);
    });
  }
  return { first, symbols, table };
}

function readLongCode(bits: BitReader, { first, symbols }: Code): number {
  for (let length = TABLE_BITS + 1, prefix = bits.read(TABLE_BITS); length <= LONGEST_CODE; length++) {
    prefix = 2 * prefix + bits.read(1);
    const rank = prefix - first[length];
    if (rank >= symbols[length].length) break;
    if (rank >= 0) return symbols[length][rank];
  }
  throw new Error("it uses a Huffman code that it does not define");
}
