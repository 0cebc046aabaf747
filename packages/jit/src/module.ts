import { Body, type Node } from "./body.js";
import { PAGE_BYTES, RESERVED_BYTES } from "./instance.js";
import { ZERO_BYTES } from "./memory.js";
import { type Bytes, op, signed, unsigned, ValueType } from "./opcodes.js";
import { withLateOptimisation } from "./tiering.js";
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

/** The module that each function will be part of. */
const moduleOf = new WeakMap<Body, Module>();

const sized = (bytes: Bytes): Bytes => unsigned(bytes.length).concat(bytes);
const list = (items: readonly Bytes[]): Bytes => unsigned(items.length).concat(...items);
const text = (name: string): Bytes => sized([...new TextEncoder().encode(name)]);
const section = (id: number, contents: Bytes): Bytes => [id].concat(sized(contents));

interface Callee {
  index: number;
  call: Bytes;
  types: readonly ValueType[];
  results: readonly Value[];
}

const spread = (value: Value): Value => value.spread();

const nodesOf = (args: readonly unknown[], types: readonly ValueType[]): Node[] =>
  (args as Value[]).map((arg, index) => (types[index] === ValueType.v128 ? arg.spread() : arg).node);

/**
 * Calls `stage(...args)` as a function that the module holds once, for formulas too long to repeat at each use.
 * It is staged the first time that its name comes up, so the name must tell apart all that decides its code.
 * It must have no effects: a call whose results go unused is dropped, with any loops inside it.
 */
export function callShared(
  name: string,
  args: readonly Float[],
  stage: (...args: Float[]) => readonly Float[],
): Float[] {
  return currentModule().callShared(name, args, stage);
}

export const currentModule = (): Module => moduleOf.get(Body.current) as Module;

/** One instruction calls, puts the later results into locals and gives the first. Reading any result keeps it. */
function droppableCall(call: Bytes, args: readonly Node[], resultCount: number): Float[] {
  const caller = Body.current;
  const locals = Array.from({ length: resultCount - 1 }, () => unsigned(caller.newLocal(ValueType.v128)));
  const code = call.concat(...locals.toReversed().map((local) => op.localSet.concat(local)));
  const first = caller.append(code, args, ValueType.v128, "read");
  const later = locals.map((local) =>
    caller.append([...op.drop, ...op.localGet, ...local], [first], ValueType.v128, "read"),
  );
  return [first, ...later].map((node) => new Float(node));
}

interface FunctionTable {
  resultCount: number;
  /** By a uniform index, which must be in range. */
  call: (index: Int, args: readonly Float[]) => Float[];
}

/** Staged functions over one shared memory, which is imported as `env.memory`. */
export class Module {
  readonly #functions: { name: string; signature: Bytes; code: Bytes }[] = [];
  readonly #tables = new Map<Float32Array, number>();
  readonly #shared = new Map<string, Callee>();
  readonly #functionTables = new Map<string, FunctionTable>();
  /** The functions that can be called by a number. */
  readonly #indirect: number[] = [];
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
    const { call, types, results } = this.#add(name, kinds, stage);
    return (...args) => {
      const caller = Body.current;
      caller.effect(call, ...nodesOf(args, types));
      // The results lie on the stack, the last on top; an instruction with no code takes one off.
      const taken = results
        .toReversed()
        .map((result) => result.withNode(caller.append([], [], result.node.type, "effect")));
      return taken.reverse() as unknown as Results;
    };
  }

  /** See `callShared`. */
  callShared(name: string, args: readonly Float[], stage: (...args: Float[]) => readonly Float[]): Float[] {
    const kinds = args.map(() => "floats" as const);
    const callee = this.#shared.get(name) ?? this.#add(name, kinds, (...given) => stage(...given).map(spread));
    this.#shared.set(name, callee);
    return droppableCall(callee.call, nodesOf(args, callee.types), callee.results.length);
  }

  /** See `callChosen`. */
  functionTable(
    name: string,
    arity: number,
    stages: readonly ((...args: Float[]) => readonly Float[])[],
  ): FunctionTable {
    const known = this.#functionTables.get(name);
    if (known !== undefined) return known;
    const kinds = Array.from({ length: arity }, () => "floats" as const);
    const callees = stages.map((stage, index) =>
      this.#add(`${name} ${index}`, kinds, (...given) => stage(...given).map(spread)),
    );
    const start = this.#indirect.length;
    for (const { index } of callees) this.#indirect.push(index);
    // Each function's type has that function's number.
    const [{ index: type, types, results }] = callees;
    const call: FunctionTable["call"] = (index, args) =>
      droppableCall(
        [...op.callIndirect, ...unsigned(type), 0],
        [...nodesOf(args, types), index.add(start).node],
        results.length,
      );
    const table = { resultCount: results.length, call };
    this.#functionTables.set(name, table);
    return table;
  }

  /** A function that can call this module's. */
  newBody(parameters: readonly ValueType[]): Body {
    const body = new Body(parameters, (table) => this.#addressOf(table));
    moduleOf.set(body, this);
    return body;
  }

  #add<const Kinds extends readonly (keyof Parameters)[]>(
    name: string,
    kinds: Kinds,
    stage: (...args: Arguments<Kinds>) => readonly Value[] | void,
  ): Callee {
    const types = kinds.map((kind) => TYPES[kind]);
    const body = this.newBody(types);
    const results = body.record(() => {
      const args = kinds.map((kind, index) => new (kind.startsWith("int") ? Int : Float)(body.readLocal(index)));
      const values = stage(...(args as Arguments<Kinds>)) ?? [];
      body.effect([], ...values.map((value) => value.node));
      return values;
    });
    const resultTypes = results.map((result) => result.node.type as ValueType);
    const signature = [0x60, ...sized(types), ...sized(resultTypes)];
    const index = this.#functions.push({ name, signature, code: sized(withLateOptimisation(() => body.encode())) }) - 1;
    return { index, call: [...op.call, ...unsigned(index)], types, results };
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
        this.#indirect.length > 0 ? section(4, list([[0x70, 0, ...unsigned(this.#indirect.length)]])) : [],
        section(
          7,
          each((name, index) => [...text(name), 0, ...index]),
        ),
        this.#indirect.length > 0
          ? section(
              9,
              list([[0, ...op.intConstant, 0, ...op.end].concat(list(this.#indirect.map((index) => unsigned(index))))]),
            )
          : [],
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
