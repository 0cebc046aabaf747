/** OpenVDB files since its version 2 (format 222): grids of floats and vectors, whose inactive voxels count as 0. */
import { inflateSync } from "node:zlib";
import { asSceneError, SceneError } from "../error.js";
import type { Matrix, Vector } from "../frame-values.js";
import { HALVES } from "../images/exr/half.js";
import { checkLimit, LIMITS } from "../limits.js";
import { add, fromColumns, multiply, scaling, translation } from "../math/index.js";
import { quote } from "../text/text.js";
import { decodeBlosc } from "./blosc.js";
import { type Leaf, LEAF_SIDE, LEAF_VOXELS, type SparseGrid } from "./grid.js";

const OLDEST_FORMAT = 222;
const Compression = { zip: 1, activeOnly: 2, blosc: 4 } as const;

/** By a tree's type: its channels, and the bytes of each. */
const VALUE_TYPES: Record<string, [channels: 1 | 3, bytes: number] | undefined> = {
  half: [1, 2],
  float: [1, 4],
  double: [1, 8],
  vec3s: [3, 4],
  vec3d: [3, 8],
};

/** By the code before a node's values: how many inactive values come first, and whether a mask that picks among them does. */
const INACTIVE_VALUES = [0, 0, 1, 0, 1, 2, 0];
const HAS_SELECTION = [false, false, false, true, true, true, false];
const ALL_VALUES = 6;

export const isVdb = (file: Buffer): boolean => file.toString("latin1", 0, 4) === " BDV";

class Cursor {
  constructor(
    readonly file: Buffer,
    public offset: number,
  ) {}

  bytes(count: number): Buffer {
    if (count < 0 || this.offset + count > this.file.length) throw new RangeError("it ends too soon");
    return this.file.subarray(this.offset, (this.offset += count));
  }

  int(): number {
    return this.bytes(4).readInt32LE();
  }

  long(): number {
    return Number(this.bytes(8).readBigInt64LE());
  }

  text(): string {
    return this.bytes(this.int()).toString();
  }

  doubles(): Vector {
    const bytes = this.bytes(24);
    return [bytes.readDoubleLE(0), bytes.readDoubleLE(8), bytes.readDoubleLE(16)];
  }

  skipMetadata(): void {
    for (let fields = 3 * this.int(); fields > 0; fields--) this.bytes(this.int());
  }
}

function readTransform(cursor: Cursor, place: string): Matrix {
  const type = cursor.text();
  if (type === "TranslationMap") return translation(cursor.doubles());
  if (/^(Uniform)?Scale(Translate)?Map$/.test(type)) {
    const offset: Vector = type.includes("Translate") ? cursor.doubles() : [0, 0, 0];
    const [size] = [0, 1, 2, 3, 4].map(() => cursor.doubles());
    return multiply(translation(offset), scaling(size));
  }
  if (type !== "AffineMap" && type !== "UnitaryMap")
    throw new SceneError(`${place} is laid out by a ${quote(type)}. Resample it into a box.`);
  const [x, y, z, origin] = [0, 1, 2, 3].map(() => new Cursor(cursor.bytes(32), 0).doubles());
  return fromColumns(x, y, z, origin);
}

const isOn = (mask: Buffer, bit: number): boolean => (mask[bit >> 3] & (1 << (bit & 7))) !== 0;

/** A root, two levels of inner nodes, and leaves. All the nodes come first, and then the leaves' values. */
class TreeReader {
  readonly #tiles: Leaf[] = [];
  readonly #origins: Vector[] = [];

  constructor(
    readonly cursor: Cursor,
    readonly format: { channels: number; bytes: number; storedBytes: number; compression: number },
    readonly place: string,
  ) {}

  read(): Leaf[] {
    const { cursor } = this;
    const { channels, bytes } = this.format;
    cursor.bytes(4 + channels * bytes);
    const [tiles, children] = [cursor.int(), cursor.int()];
    for (let tile = 0; tile < tiles; tile++) {
      cursor.bytes(12 + channels * bytes);
      if (cursor.bytes(1)[0] !== 0) this.#makeRoom((4096 / LEAF_SIDE) ** 3);
    }
    for (let child = 0; child < children; child++) this.#innerNode([cursor.int(), cursor.int(), cursor.int()], 5, 128);
    const leaves = this.#origins.map((origin) => ({ origin, values: this.#values(cursor.bytes(LEAF_VOXELS / 8)) }));
    return this.#tiles.concat(leaves);
  }

  #makeRoom(leaves: number): void {
    const voxels = (this.#tiles.length + this.#origins.length + leaves) * LEAF_VOXELS * this.format.channels;
    checkLimit(this.place, voxels, "voxels", LIMITS.voxels);
  }

  /** It has 2 to the `bits` children along each axis, which are `side` voxels wide. */
  #innerNode(origin: Vector, bits: number, side: number): void {
    const { channels } = this.format;
    const [count, last] = [1 << (3 * bits), (1 << bits) - 1];
    const [children, active] = [this.cursor.bytes(count / 8), this.cursor.bytes(count / 8)];
    const values = this.#values(active);
    for (let i = 0; i < count; i++) {
      if (!isOn(children, i) && !isOn(active, i)) continue;
      const corner = add(origin, [(i >> (2 * bits)) * side, ((i >> bits) & last) * side, (i & last) * side]);
      if (!isOn(children, i)) this.#tile(corner, side, values.subarray(i * channels, (i + 1) * channels));
      else if (side > LEAF_SIDE) this.#innerNode(corner, 4, LEAF_SIDE);
      else {
        this.#makeRoom(1);
        this.#origins.push(corner);
        this.cursor.bytes(LEAF_VOXELS / 8);
      }
    }
  }

  /** A cube of one value. */
  #tile(corner: Vector, side: number, value: Float32Array): void {
    if (value.every((channel) => channel === 0)) return;
    this.#makeRoom((side / LEAF_SIDE) ** 3);
    const values = new Float32Array(LEAF_VOXELS * value.length).map((_, i) => value[i % value.length]);
    for (let x = 0; x < side; x += LEAF_SIDE)
      for (let y = 0; y < side; y += LEAF_SIDE)
        for (let z = 0; z < side; z += LEAF_SIDE) this.#tiles.push({ origin: add(corner, [x, y, z]), values });
  }

  #values(active: Buffer): Float32Array {
    const { cursor } = this;
    const { channels, bytes, storedBytes, compression } = this.format;
    const [code] = cursor.bytes(1);
    if (code > ALL_VALUES) throw new RangeError("a node has an unknown code");
    cursor.bytes(INACTIVE_VALUES[code] * channels * bytes + (HAS_SELECTION[code] ? active.length : 0));
    const [count, holdsAll] = [8 * active.length, code === ALL_VALUES || (compression & Compression.activeOnly) === 0];
    let stored = 0;
    for (let i = 0; i < count; i++) if (holdsAll || isOn(active, i)) stored++;
    const data = stored === 0 && storedBytes === 2 ? Buffer.alloc(0) : this.#data(stored * channels * storedBytes);

    const values = new Float32Array(count * channels);
    for (let i = 0, at = 0; i < count; i++) {
      if (!isOn(active, i)) at += holdsAll ? channels * storedBytes : 0;
      else
        for (let channel = 0; channel < channels; channel++, at += storedBytes)
          values[i * channels + channel] =
            storedBytes === 2
              ? HALVES[data.readUInt16LE(at)]
              : storedBytes === 4
                ? data.readFloatLE(at)
                : data.readDoubleLE(at);
    }
    return values;
  }

  /** A length that is not positive is that of data which did not compress. */
  #data(size: number): Buffer {
    const { cursor } = this;
    const { compression } = this.format;
    if ((compression & (Compression.zip | Compression.blosc)) === 0) return cursor.bytes(size);
    const length = cursor.long();
    if (length <= 0) return cursor.bytes(-length);
    if ((compression & Compression.blosc) !== 0) return decodeBlosc(cursor.bytes(length), size);
    return inflateSync(cursor.bytes(length), { maxOutputLength: Math.max(size, 1) });
  }
}

interface Descriptor {
  type: string;
  /** The grid whose tree it shares, or "". */
  parent: string;
  start: number;
}

function guarded<Result>(label: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof SceneError ? error : asSceneError(`${label} is damaged or cut short`, error);
  }
}

function readDescriptors(file: Buffer, label: string): Map<string, Descriptor> {
  const cursor = new Cursor(file, 8);
  if (cursor.int() < OLDEST_FORMAT) throw new SceneError(`${label} is from before OpenVDB 2. Save it again.`);
  if (cursor.bytes(9 + 36)[8] === 0) throw new SceneError(`${label} was written as a stream. Save it as a file.`);
  cursor.skipMetadata();
  const descriptors = new Map<string, Descriptor>();
  for (let count = cursor.int(); count > 0; count--) {
    const [name, type, parent] = [cursor.text(), cursor.text(), cursor.text()];
    const [start, , end] = [cursor.long(), cursor.long(), cursor.long()];
    descriptors.set(name, { type, parent, start });
    cursor.bytes(end - cursor.offset);
  }
  return descriptors;
}

/** Gives a function that reads each grid, by its name. Of several with one name, that is the first. */
export function openVdb(file: Buffer, label: string): Map<string, () => SparseGrid> {
  const descriptors = guarded(label, () => readDescriptors(file, label));
  const readGrid = ({ type, parent, start }: Descriptor, place: string): SparseGrid => {
    const [, valueType = "", savedAsHalf = ""] = /^Tree_(\w+)_5_4_3(_HalfFloat)?$/.exec(type) ?? [];
    const [channels, bytes] = (Object.hasOwn(VALUE_TYPES, valueType) && VALUE_TYPES[valueType]) || [];
    if (channels === undefined || bytes === undefined)
      throw new SceneError(`${place} is a ${quote(type)}. It should hold floats or vectors.`);
    const cursor = new Cursor(file, start);
    const compression = cursor.int();
    cursor.skipMetadata();
    const toObject = readTransform(cursor, place);
    const shared = parent === "" ? undefined : descriptors.get(parent);
    if (shared?.parent === "") return { ...readGrid(shared, place), toObject };
    const format = { channels, bytes, storedBytes: savedAsHalf === "" ? bytes : 2, compression };
    return { channels, toObject, leaves: new TreeReader(cursor, format, place).read() };
  };
  const grids = new Map<string, () => SparseGrid>();
  for (const [unique, descriptor] of descriptors) {
    const [name] = unique.split("\u001E");
    const place = `The grid ${quote(name)} of ${label}`;
    if (!grids.has(name)) grids.set(name, () => guarded(label, () => readGrid(descriptor, place)));
  }
  return grids;
}
