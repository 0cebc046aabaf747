import { Body } from "./body.js";
import { eachLane, transpose } from "./lanes.js";
import { laneAddresses, loadFloat, loadInt, loadInts, ROW, scatterWord, store, WORD } from "./memory.js";
import { Bool, type BoolLike, type Float, float, type FloatLike, Int, int, type IntLike } from "./values.js";
import { bool, type Value } from "./values.js";
import { Vec3, vec3, type Vec3Like } from "./vec3.js";

/** What each kind of field is: when the kernel reads it, when the kernel writes it, and when the host writes it. */
interface Kinds {
  float: [Float, FloatLike, number];
  int: [Int, IntLike, number];
  vec3: [Vec3, Vec3Like, ArrayLike<number>];
  /** The plural kinds hold a value for each lane, and are read and written at uniform addresses. */
  floats: [Float, FloatLike, ArrayLike<number>];
  ints: [Int, IntLike, ArrayLike<number>];
  bools: [Bool, BoolLike, never];
  vec3s: [Vec3, Vec3Like, ArrayLike<number>];
}

export type Fields = Record<string, keyof Kinds>;
export type StagedFields<F extends Fields> = { [Name in keyof F]: Kinds[F[Name]][0] };
export type HostFields<F extends Fields> = { [Name in keyof F]?: Kinds[F[Name]][2] };

/** A memory's words, seen both ways. */
export interface Words {
  readonly floats: Float32Array;
  readonly ints: Uint32Array;
}

const SIZES = { float: WORD, int: WORD, vec3: 3 * WORD, floats: ROW, ints: ROW, bools: ROW, vec3s: 3 * ROW };

const isPlural = (kind: keyof Kinds): boolean => kind.endsWith("s");

/** A record's layout, declared once for the host and the kernel. Fields lie in order, with no padding between. */
export class Struct<F extends Fields> {
  readonly offsets = {} as Record<keyof F, number>;
  /** In bytes: a whole number of rows. */
  readonly size: number;

  constructor(readonly fields: F) {
    let end = 0;
    for (const name of Object.keys(fields) as (keyof F)[]) {
      this.offsets[name] = end;
      end += SIZES[fields[name]];
    }
    this.size = Math.ceil(end / ROW) * ROW;
  }

  /** The record in the kernel. With an address per lane, reads gather and writes scatter. */
  at(address: IntLike, offset = 0): StructView<F> {
    return new StructView(this, int(address), offset);
  }

  /** Writes fields from the host. */
  write({ floats, ints }: Words, address: number, values: HostFields<F>): void {
    for (const name in values) {
      const value = values[name] as number | ArrayLike<number>;
      const kind = this.fields[name];
      const words = kind === "int" || kind === "ints" ? ints : floats;
      const index = (address + this.offsets[name]) / WORD;
      if (typeof value === "number") words[index] = value;
      else for (let i = 0; i < value.length; i++) words[index + i] = value[i];
    }
  }

  /** Reads a one-word field from the host. */
  read({ floats, ints }: Words, address: number, name: keyof F): number {
    return (this.fields[name] === "int" ? ints : floats)[(address + this.offsets[name]) / WORD];
  }
}

export function struct<const F extends Fields>(fields: F): Struct<F> {
  return new Struct(fields);
}

export class StructView<F extends Fields> {
  readonly #lanes: Int[] | undefined;

  constructor(
    readonly layout: Struct<F>,
    readonly address: Int,
    readonly offset: number,
  ) {
    this.#lanes = address.uniform ? undefined : laneAddresses(address);
  }

  /** Where each of a field's components lies. */
  #offsetsOf(name: keyof F): number[] {
    const kind = this.layout.fields[name];
    const start = this.offset + this.layout.offsets[name];
    const stride = isPlural(kind) ? ROW : WORD;
    return kind.startsWith("vec3") ? [start, start + stride, start + 2 * stride] : [start];
  }

  get<Name extends keyof F>(name: Name): StagedFields<F>[Name] {
    return this.read(name)[name];
  }

  /** The named fields, or all. Those in one row are gathered together, which is much cheaper than one by one. */
  read<Name extends keyof F = keyof F>(...wanted: Name[]): Pick<StagedFields<F>, Name> {
    const { fields } = this.layout;
    const names = wanted.length > 0 ? wanted : (Object.keys(fields) as Name[]);
    const gathered =
      this.#lanes &&
      gatherWords(
        this.#lanes,
        names.flatMap((name) => this.#offsetsOf(name)),
      );
    const entries = names.map((name) => {
      const kind = fields[name];
      const parts = this.#offsetsOf(name).map((offset): Value => {
        if (gathered === undefined && (kind === "float" || kind === "vec3")) return loadFloat(this.address, offset);
        const word = gathered?.get(offset) ?? (isPlural(kind) ? loadInts : loadInt)(this.address, offset);
        return kind === "bools" ? new Bool(word.node) : kind.startsWith("int") ? word : word.asFloat();
      });
      return [name, parts.length === 1 ? parts[0] : new Vec3(...(parts as [Float, Float, Float]))];
    });
    return Object.fromEntries(entries) as Pick<StagedFields<F>, Name>;
  }

  /** Whole rows are scattered together, which is much cheaper than word by word. */
  write(values: { [Name in keyof F]?: Kinds[F[Name]][1] }): void {
    const words = new Map<number, Value>();
    for (const name in values) {
      const kind = this.layout.fields[name];
      const lift = kind === "bools" ? bool : kind.startsWith("int") ? int : float;
      const value = values[name] as never;
      const parts = kind.startsWith("vec3") ? vec3(value).components : [lift(value)];
      this.#offsetsOf(name).forEach((at, i) => words.set(at, isPlural(kind) ? parts[i].spread() : parts[i]));
      if (this.#lanes === undefined && !isPlural(kind) && parts.some((part) => !part.uniform)) {
        throw new Error(`The field ${name} holds one value, not one per lane.`);
      }
    }
    if (this.#lanes !== undefined) scatterWords(this.#lanes, words);
    else for (const [offset, word] of words) store(this.address, word, offset);
  }
}

function rowOf(offset: number): number[] {
  const start = offset - (offset % ROW);
  return eachLane((index) => start + index * WORD);
}

function gatherWords(addresses: readonly Int[], offsets: readonly number[]): Map<number, Int> {
  const words = new Map<number, Int>();
  for (const offset of offsets) {
    if (words.has(offset)) continue;
    const row = rowOf(offset);
    transpose(addresses.map((address) => loadInts(address, row[0]))).forEach((word, i) => words.set(row[i], word));
  }
  return words;
}

function scatterWords(addresses: readonly Int[], words: ReadonlyMap<number, Value>): void {
  if (Body.current.mask !== undefined) throw new Error("A scatter cannot be masked: every lane would write.");
  for (const [offset, word] of words) {
    const row = rowOf(offset).map((at) => words.get(at));
    if (!row.every((neighbour) => neighbour !== undefined)) scatterWord(addresses, offset, word);
    else if (offset % ROW === 0) {
      const records = transpose(row.map((column) => new Int(column.spread().node)));
      records.forEach((record, index) => store(addresses[index], record, offset));
    }
  }
}
