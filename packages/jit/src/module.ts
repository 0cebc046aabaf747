import { Body } from "./body.js";
import { PAGE_BYTES, RESERVED_BYTES } from "./instance.js";
import { ZERO_BYTES } from "./memory.js";
import { type Bytes, op, signed, unsigned, ValueType } from "./opcodes.js";
import { Float, Int, type Value } from "./values.js";

/** The singular kinds are uniform. The host can call only functions that have no others. */
interface Parameters {
  int: Int;
  float: Float;
  ints: Int;
  floats: Float;
}

type Arguments<Kinds extends readonly (keyof Parameters)[]> = { -readonly [I in keyof Kinds]: Parameters[Kinds[I]] };

const TYPES = { int: ValueType.i32, float: ValueType.f32, ints: ValueType.v128, floats: ValueType.v128 };

const sized = (bytes: Bytes): Bytes => unsigned(bytes.length).concat(bytes);
const list = (items: readonly Bytes[]): Bytes => unsigned(items.length).concat(...items);
const text = (name: string): Bytes => sized([...new TextEncoder().encode(name)]);
const section = (id: number, contents: Bytes): Bytes => [id].concat(sized(contents));

/** Staged functions over one shared memory, which is imported as `env.memory`. */
export class Module {
  readonly #functions: { name: string; signature: Bytes; code: Bytes }[] = [];
  readonly #tables = new Map<Float32Array, number>();
  #tablesEnd = ZERO_BYTES;

  /**
   * Stages `body` as a function, exports it, and gives a staged call of it. A call spills the caller's registers, so
   * small helpers are better as plain TypeScript functions, which are inlined.
   */
  define<const Kinds extends readonly (keyof Parameters)[], Results extends readonly Value[] | void>(
    name: string,
    kinds: Kinds,
    stage: (...args: Arguments<Kinds>) => Results,
  ): (...args: Arguments<Kinds>) => Results {
    const types = kinds.map((kind) => TYPES[kind]);
    const body = new Body(types, (table) => this.#addressOf(table));
    const results = body.record(() => {
      const args = kinds.map((kind, index) => new (kind.startsWith("int") ? Int : Float)(body.readLocal(index)));
      const values = (stage(...(args as Arguments<Kinds>)) ?? []) as readonly Value[];
      body.effect([], ...values.map((value) => value.node));
      return values;
    });
    const resultTypes = results.map((result) => result.node.type as ValueType);
    const signature = [0x60, ...sized(types), ...sized(resultTypes)];
    const index = this.#functions.push({ name, signature, code: sized(body.encode()) }) - 1;

    return (...args) => {
      const caller = Body.current;
      const nodes = (args as Value[]).map((arg, i) => (types[i] === ValueType.v128 ? arg.spread() : arg).node);
      caller.effect([...op.call, ...unsigned(index)], ...nodes);
      // The results lie on the stack, the last on top; an instruction with no code takes one off.
      const taken = results
        .toReversed()
        .map((result) => result.withNode(caller.append([], [], result.node.type, "effect")));
      return taken.reverse() as unknown as Results;
    };
  }

  #addressOf(table: Float32Array): number {
    const known = this.#tables.get(table);
    if (known !== undefined) return known;
    const address = this.#tablesEnd;
    this.#tablesEnd += table.byteLength;
    if (this.#tablesEnd > RESERVED_BYTES) throw new Error(`Constant tables may take ${RESERVED_BYTES} bytes in all.`);
    this.#tables.set(table, address);
    return address;
  }

  /** The binary module, with names for profilers and for `wasm2wat`. */
  encode(): Uint8Array<ArrayBuffer> {
    const each = (entry: (name: string, index: Bytes) => Bytes): Bytes =>
      list(this.#functions.map(({ name }, index) => entry(name, unsigned(index))));
    const sharedMemory = [0x02, 0x03, ...unsigned(RESERVED_BYTES / PAGE_BYTES), ...unsigned(2 ** 32 / PAGE_BYTES)];
    const data = [...this.#tables].map(([table, address]) => {
      const bytes = Array.from(new Uint8Array(table.buffer, table.byteOffset, table.byteLength));
      return [0, ...op.intConstant, ...signed(address), ...op.end].concat(sized(bytes));
    });
    return Uint8Array.from(
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
        section(1, list(this.#functions.map(({ signature }) => signature))),
        section(2, list([[...text("env"), ...text("memory"), ...sharedMemory]])),
        section(
          3,
          each((_, index) => index),
        ),
        section(
          7,
          each((name, index) => [...text(name), 0, ...index]),
        ),
        section(10, list(this.#functions.map(({ code }) => code))),
        section(11, list(data)),
        section(
          0,
          text("name").concat(
            section(
              1,
              each((name, index) => [...index, ...text(name)]),
            ),
          ),
        ),
      ),
    );
  }
}
