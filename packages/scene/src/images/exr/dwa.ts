// DWAA and DWAB. By its name, a channel is coded much as in JPEG, or in runs, or only deflated.
import { getOrInsert } from "../../cache.js";
import { cos, exp, pow } from "../../math/index.js";
import { slicer, type Decompressor, type Plane } from "./chunk.js";
import { HALVES, halfTable, toHalf } from "./half.js";
import { bytesOf, pixelTypeOf, readName, type PixelType } from "./header.js";
import { decodeHuffman } from "./huffman.js";
import { expandRuns, inflate, undoPredictor } from "./zip.js";

const [DEFLATED, LOSSY, RUNS] = [0, 1, 2];

/** How the channels of one type, whose names end alike, are coded. */
interface Rule {
  suffix: string;
  ignoresCase: boolean;
  type?: PixelType;
  scheme: number;
  /** 0 to 2 for red, green and blue, which are coded together as Y'CbCr; else -1. */
  component: number;
}

/** Version 1 does not state its rules. */
const FIRST_RULES: Rule[] = [
  ...["y by ry", "r red", "g grn green", "b blu blue"].flatMap((suffixes, i) =>
    suffixes.split(" ").map((suffix) => ({ suffix, type: "half" as const, scheme: LOSSY, component: i - 1 })),
  ),
  ...[0, 1, 2].map((code) => ({ suffix: "a", type: pixelTypeOf(code), scheme: RUNS, component: -1 })),
].map((rule) => ({ ...rule, ignoresCase: true }));

export const readDwa: Decompressor = (data, { planes, byteLength }) => {
  const next = slicer(data);
  const [version, , deflatedSize, acSize, dcSize, runsSize, , , acCount, , isAcDeflated] = Array.from(
    { length: 11 },
    () => Number(next(8).readBigUInt64LE()),
  );
  const rules = version < 2 ? FIRST_RULES : readRules(next(next(2).readUInt16LE() - 2));
  const { byScheme, lossyGroups } = classify(planes, rules);
  const [deflated, acData, dcData, runs] = [deflatedSize, acSize, dcSize, runsSize].map(next);

  const nextDeflated = slicer(inflate(deflated, byteLength));
  for (const { bytes } of byScheme[DEFLATED]) bytes.set(nextDeflated(bytes.length));

  const runBytes = byScheme[RUNS].reduce((sum, { bytes }) => sum + bytes.length, 0);
  const nextBytePlane = slicer(expandRuns(inflate(runs, 2 * runBytes), runBytes));
  for (const { channel, bytes } of byScheme[RUNS]) {
    const size = bytesOf(channel.type);
    for (let byte = 0; byte < size; byte++) {
      const values = nextBytePlane(bytes.length / size);
      for (let i = 0; i < values.length; i++) bytes[i * size + byte] = values[i];
    }
  }

  const blocks = byScheme[LOSSY].reduce((sum, plane) => sum + blocksOf(plane), 0);
  if (acCount > 63 * blocks) throw new Error("it counts more coefficients than its blocks hold");
  const ac = isAcDeflated ? wordsOf(inflate(acData, 2 * acCount)) : decodeHuffman(acData, acCount);
  const dc = wordsOf(undoPredictor(inflate(dcData, 2 * blocks)));
  if (dc.length !== blocks) throw new Error("its pixels end early");
  const coefficients = { ac, dc, acAt: 0, dcAt: 0 };
  for (const group of lossyGroups) decodeLossy(group, coefficients);
};

const wordsOf = (bytes: Uint8Array): Uint16Array => new Uint16Array(new Uint8Array(bytes).buffer);
const blocksOf = ({ width, height }: Plane): number => Math.ceil(width / 8) * Math.ceil(height / 8);

function readRules(bytes: Buffer): Rule[] {
  const rules: Rule[] = [];
  for (let offset = 0; offset < bytes.length;) {
    const [suffix, at] = readName(bytes, offset);
    const flags = bytes[at];
    const [scheme, component] = [(flags >> 2) & 3, (flags >> 4) - 1];
    if (scheme > RUNS || component > 2 || rules.length > 255) throw new Error("its channel rules cannot be used");
    rules.push({ suffix, ignoresCase: (flags & 1) !== 0, type: pixelTypeOf(bytes[at + 1]), scheme, component });
    offset = at + 2;
  }
  return rules;
}

/** The lossy planes come in the order in which they are coded: the layers' RGB by name, then the single ones. */
function classify(planes: Plane[], rules: Rule[]): { byScheme: Plane[][]; lossyGroups: Plane[][] } {
  const byScheme: Plane[][] = [[], [], []];
  const layers = new Map<string, Plane[]>();
  for (const plane of planes) {
    const { name, type } = plane.channel;
    const ending = name.slice(name.lastIndexOf(".") + 1);
    const rule = rules.findLast((r) => r.type === type && r.suffix === (r.ignoresCase ? ending.toLowerCase() : ending));
    byScheme[rule?.scheme ?? DEFLATED].push(plane);
    const layer = getOrInsert(layers, name.slice(0, name.length - ending.length), (): Plane[] => []);
    if (rule?.scheme === LOSSY && rule.component >= 0) layer[rule.component] = plane;
  }
  const sampling = ({ channel }: Plane): string => `${channel.xSampling} ${channel.ySampling}`;
  const triples = [...layers.keys()]
    .sort()
    .map((name) => layers.get(name) ?? [])
    .filter((rgb) => rgb.flat().length === 3 && new Set(rgb.map(sampling)).size === 1);
  const grouped = new Set(triples.flat());
  const singles = byScheme[LOSSY].filter((plane) => !grouped.has(plane)).map((plane) => [plane]);
  return { byScheme, lossyGroups: [...triples, ...singles] };
}

interface Coefficients {
  ac: Uint16Array;
  dc: Uint16Array;
  acAt: number;
  dcAt: number;
}

/** The coded values have a gamma of 2.2 up to 1, and are logarithmic above. */
const toLinear = halfTable((value) => {
  const size = Math.abs(value);
  return size === 0 ? 0 : Math.sign(value) * (size <= 1 ? pow(size, 2.2) : exp(Math.min(2.2 * (size - 1), 12)));
});

function decodeLossy(planes: Plane[], coefficients: Coefficients): void {
  const [{ width, height, channel }] = planes;
  const table = planes.length === 1 && channel.isPerceptuallyLinear ? undefined : toLinear();
  const blocks = planes.map(() => new Float64Array(64));
  const floats = planes.map((plane) =>
    plane.channel.type === "half" ? undefined : new Float32Array(plane.bytes.buffer),
  );
  const count = blocksOf(planes[0]);
  for (let top = 0; top < height; top += 8) {
    for (let left = 0; left < width; left += 8, coefficients.dcAt++) {
      blocks.forEach((block, i) => readBlock(coefficients, coefficients.dc[coefficients.dcAt + i * count], block));
      if (planes.length === 3) toRgb(blocks[0], blocks[1], blocks[2]);
      const [rows, columns] = [Math.min(8, height - top), Math.min(8, width - left)];
      for (let i = 0; i < planes.length; i++) {
        const [block, { words }, wide] = [blocks[i], planes[i], floats[i]];
        for (let y = 0; y < rows; y++) {
          for (let x = 0, out = (top + y) * width + left; x < columns; x++, out++) {
            const coded = toHalf(block[8 * y + x]);
            const half = table ? table[coded] : coded;
            if (wide) wide[out] = HALVES[half];
            else words[out] = half;
          }
        }
      }
    }
  }
  coefficients.dcAt += (planes.length - 1) * count;
}

/** JPEG's order of coefficients: along the antidiagonals, by turns up and down. */
const ZIGZAG = Uint8Array.from({ length: 64 }, (_, i) => i).sort((a, b) => {
  const [first, second] = [(a >> 3) + (a & 7), (b >> 3) + (b & 7)];
  return first - second || (first % 2 ? a - b : b - a);
});

/** The orthonormal DCT basis, by frequency and then place. */
const BASIS = Float64Array.from({ length: 64 }, (_, i) =>
  i < 8 ? Math.sqrt(1 / 8) : cos(((2 * (i & 7) + 1) * (i >> 3) * Math.PI) / 16) / 2,
);

const rowSums = new Float64Array(64);

/** The inverse DCT of a block, which passes over zeros. A word 0xffnn stands for nn zeros, or with 0 for all the rest. */
function readBlock(coefficients: Coefficients, dc: number, block: Float64Array): void {
  rowSums.fill(0).fill(HALVES[dc] * BASIS[0], 0, 8);
  let usedRows = 1;
  for (let place = 1; place < 64;) {
    if (coefficients.acAt >= coefficients.ac.length) throw new Error("its pixels end early");
    const word = coefficients.ac[coefficients.acAt++];
    if (word >= 0xff00) {
      place += word & 255 || 64;
      continue;
    }
    const row = ZIGZAG[place] & 56;
    const wave = 8 * (ZIGZAG[place++] & 7);
    for (let x = 0; x < 8; x++) rowSums[row + x] += HALVES[word] * BASIS[wave + x];
    usedRows |= 1 << (row >> 3);
  }
  block.fill(0);
  for (let row = 0; row < 64; row += 8, usedRows >>= 1) {
    if (usedRows & 1) for (let i = 0; i < 64; i++) block[i] += rowSums[row + (i & 7)] * BASIS[row + (i >> 3)];
  }
}

/** From Rec. 709 Y'CbCr, in place. */
function toRgb(first: Float64Array, second: Float64Array, third: Float64Array): void {
  for (let i = 0; i < 64; i++) {
    const luma = first[i];
    const cb = second[i];
    const cr = third[i];
    first[i] = luma + 1.5747 * cr;
    second[i] = luma - 0.1873 * cb - 0.4682 * cr;
    third[i] = luma + 1.8556 * cb;
  }
}
