/** Where the integrator's states lie in a thread's workspace. Each gets its room when a step first uses it. */
import * as jit from "@rayfarm/jit";
import { type Int, LANES, ROW, type Struct, struct, WORD } from "@rayfarm/jit";
import { RAY_BYTES } from "../bvh/ray.js";
import { BATCH_SAMPLES } from "../film/pixel.js";
import type { NewValues, State, StateFields, Values } from "../integrator/state.js";
import type { WorkspaceLayout } from "../runtime/workspace.js";
import { CELL_SIZE } from "../tile.js";

/** All the paths of a batch take each bounce together. */
export const BATCH_PATHS = CELL_SIZE * CELL_SIZE * BATCH_SAMPLES;

/** Paths go through a vertex's steps this many at a time, so that their vertices stay in the first-level cache. */
export const CHUNK_PATHS = 64;

const CACHE_LINE = 64;

/** A path's or a shadow ray's record: its ray, and then its states. An odd number of lines spreads them over the cache. */
export const RECORD_BYTES = 7 * CACHE_LINE;

/** From a path's record to that of its branch, where paths split. */
export const BRANCH_OFFSET = BATCH_PATHS * RECORD_BYTES;

/** A state's fields as words, filled up to whole rows: those are written much faster than single words. */
function rowsOf({ fields }: State): Struct<jit.Fields> {
  const words: jit.Fields = {};
  for (const [name, kind] of Object.entries(fields)) words[name] = kind === "bool" ? "int" : kind;
  const count = Object.values(words).reduce((sum, kind) => sum + (kind === "vec3" ? 3 : 1), 0);
  for (let word = count; word % (ROW / WORD) !== 0; word++) words[`padding ${word}`] = "int";
  return struct(words);
}

/** The records of a batch's paths and, at fixed distances after each, those of its shadow rays. */
export class PathRecords {
  readonly #first: number;
  readonly #bytes: number;
  readonly #slotBytes: number;
  readonly #places = new Map<State, { rows: Struct<jit.Fields>; offset: number }>();
  /** Offsets from a record. When it is full, another set of records is laid out for the rest. */
  #free = { start: RAY_BYTES, end: RECORD_BYTES };

  constructor(
    readonly layout: WorkspaceLayout,
    shadowRays: number,
    splits: boolean,
  ) {
    this.#slotBytes = (splits ? 2 : 1) * BATCH_PATHS * RECORD_BYTES;
    this.#bytes = (1 + shadowRays) * this.#slotBytes + CACHE_LINE;
    this.#first = layout.reserve(this.#bytes);
  }

  /** Those that steps have used so far. */
  get states(): State[] {
    return [...this.#places.keys()];
  }

  firstPath(workspace: Int): Int {
    return workspace.add(this.#first);
  }

  shadowRays(paths: Int, slot: number): Int {
    return paths.add((slot + 1) * this.#slotBytes);
  }

  placeOf(state: State): { rows: Struct<jit.Fields>; offset: number } {
    const known = this.#places.get(state);
    if (known !== undefined) return known;
    const rows = rowsOf(state);
    if (rows.size > RECORD_BYTES) throw new RangeError(`A path state has at most ${RECORD_BYTES} bytes; split it.`);
    if (this.#free.start + rows.size > this.#free.end) {
      const start = this.layout.reserve(this.#bytes) - this.#first;
      this.#free = { start, end: start + RECORD_BYTES };
    }
    const place = { rows, offset: this.#free.start };
    this.#free.start += rows.size;
    this.#places.set(state, place);
    return place;
  }

  read<F extends StateFields>(records: Int, state: State<F>): Values<F> {
    const { rows, offset } = this.placeOf(state);
    const words = rows.at(records, offset).read();
    const entries = Object.entries(state.fields).map(([name, kind]) => [
      name,
      kind === "bool" ? (words[name] as Int).ne(0) : words[name],
    ]);
    return Object.fromEntries(entries) as Values<F>;
  }

  write<F extends StateFields>(records: Int, state: State<F>, values: NewValues<F>): void {
    const { rows, offset } = this.placeOf(state);
    const isWhole = Object.keys(state.fields).every((name) => name in values);
    const names = Object.keys(isWhole ? rows.fields : values);
    const words = names.map((name) => [
      name,
      state.fields[name] === "bool" ? jit.bool(values[name] as jit.BoolLike).toInt() : (values[name] ?? 0),
    ]);
    rows.at(records, offset).write(Object.fromEntries(words) as jit.HostFields<never>);
  }
}

const LIFT = { float: jit.float, int: jit.int, bool: jit.bool };

/** One number of each of a chunk's vertices. */
const COLUMN_BYTES = (CHUNK_PATHS / LANES) * ROW;

/** The states of a chunk's vertices, as a structure of arrays. `group` is the workspace plus a row for each four paths. */
export class VertexRecords {
  readonly #places = new Map<State, { offsets: Record<string, number>; stride: number }>();

  constructor(
    readonly layout: WorkspaceLayout,
    /** The most light candidates that a vertex draws. */
    readonly candidates: number,
  ) {}

  /** For each component of each field, its address and offset. */
  #locate(group: Int, state: State, index: Int | undefined): (name: string, component: number) => [Int, number] {
    let place = this.#places.get(state);
    if (place === undefined) {
      const sizes = Object.values(state.fields).map((kind) => (kind === "vec3" ? 3 : 1) * COLUMN_BYTES);
      const stride = sizes.reduce((sum, size) => sum + size);
      let end = this.layout.reserve(stride * (index === undefined ? 1 : this.candidates));
      const offsets = Object.keys(state.fields).map((name, field) => [name, (end += sizes[field]) - sizes[field]]);
      this.#places.set(state, (place = { offsets: Object.fromEntries(offsets) as Record<string, number>, stride }));
    }
    const { offsets, stride } = place;
    const address = group.add(index?.mul(stride) ?? 0);
    return (name, component) => [address, offsets[name] + component * COLUMN_BYTES];
  }

  read<F extends StateFields>(group: Int, state: State<F>, index?: Int): Values<F> {
    const at = this.#locate(group, state, index);
    const entries = Object.entries(state.fields).map(([name, kind]) => {
      const floats = (component: number): jit.Float => jit.loadFloats(...at(name, component));
      if (kind === "vec3") return [name, jit.vec3(floats(0), floats(1), floats(2))];
      const word = floats(0);
      return [name, kind === "float" ? word : kind === "int" ? word.bits() : new jit.Bool(word.node)];
    });
    return Object.fromEntries(entries) as Values<F>;
  }

  write<F extends StateFields>(group: Int, state: State<F>, values: NewValues<F>, index?: Int): void {
    const at = this.#locate(group, state, index);
    for (const [name, value] of Object.entries(values) as [string, never][]) {
      const kind = state.fields[name];
      const parts = kind === "vec3" ? jit.vec3(value).components : [LIFT[kind](value)];
      parts.forEach((part, component) => {
        const [address, offset] = at(name, component);
        jit.store(address, part.spread(), offset);
      });
    }
  }
}
