import { type Bytes, op, remembered, unsigned, ValueType } from "./opcodes.js";
import { withLateOptimisation } from "./tiering.js";

/** A `pure` instruction may move or go, a `read` may only go if it is unused, and an `effect` stays where it is. */
type Purity = "constant" | "pure" | "read" | "effect";

interface Scope {
  open: boolean;
}

/** One instruction, and the value that it gives. */
export interface Node {
  readonly code: Bytes;
  readonly args: readonly Node[];
  readonly type: ValueType | undefined;
  readonly purity: Purity;
  readonly scope: Scope;
  uses: number;
  /** Whether it is written out inside its only user, with no local variable between them. */
  inline: boolean;
  /** How many inline instructions it lies within, plus 1. */
  depth: number;
  local: number;
}

/** Inline instructions are written by recursion, which must not overflow the stack. */
const MOST_NESTED = 1000;

/** A function may have 50,000 local variables. Past this many, those whose values have had their last use are taken again. */
const FRESH_LOCALS = 10_000;

const EVERYWHERE: Scope = { open: true };

const isOutOfScope = (node: Node): boolean => !node.scope.open;

export function constantNode(code: Bytes, type: ValueType): Node {
  return { code, args: [], type, purity: "constant", scope: EVERYWHERE, uses: 0, inline: true, depth: 0, local: -1 };
}

/** The instructions of the function that is being staged. */
export class Body {
  static #current: Body | undefined;

  readonly #nodes: Node[] = [];
  readonly #locals: ValueType[];
  readonly #parameterCount: number;
  #scope: Scope = { open: true };

  /** The lanes that assignments reach, inside a branch that only some lanes take. */
  mask: Node | undefined;

  constructor(
    parameters: readonly ValueType[],
    /** Gives the address at which the module keeps these constants. */
    readonly addressOf: (data: Float32Array) => number,
  ) {
    this.#locals = [...parameters];
    this.#parameterCount = parameters.length;
  }

  static get current(): Body {
    if (Body.#current === undefined) throw new Error("Staged values work only while a function is being defined.");
    return Body.#current;
  }

  /** Makes this the body that staged operations append to. */
  record<T>(stage: () => T): T {
    const outer = Body.#current;
    Body.#current = this;
    try {
      return withLateOptimisation(stage);
    } finally {
      Body.#current = outer;
      this.#scope.open = false;
    }
  }

  append(code: Bytes, args: readonly Node[], type: ValueType | undefined, purity: Purity): Node {
    if (args.some(isOutOfScope)) {
      throw new Error("A staged value was used outside the branch, loop or function that made it. Use a variable.");
    }
    const node = { code, args, type, purity, scope: this.#scope, uses: 0, inline: false, depth: 0, local: -1 };
    this.#nodes.push(node);
    return node;
  }

  effect(code: Bytes, ...args: Node[]): void {
    this.append(code, args, undefined, "effect");
  }

  /** Values made in `stage` cannot be used after it. */
  scoped(stage: () => void): void {
    const outer = this.#scope;
    this.#scope = { open: true };
    stage();
    this.#scope.open = false;
    this.#scope = outer;
  }

  newLocal(type: ValueType): number {
    return this.#locals.push(type) - 1;
  }

  readLocal(local: number): Node {
    return this.append([...op.localGet, ...unsigned(local)], [], this.#locals[local], "read");
  }

  /** Every instruction with its arguments, as numbers that are equal only for equal code. Nothing can be encoded after it. */
  serialize(): Int32Array {
    const numbers: number[] = [];
    const put = (code: Bytes): void => {
      numbers.push(~code.length);
      for (let i = 0; i < code.length; i++) numbers.push(code[i]);
    };
    this.#nodes.forEach((node, index) => {
      node.local = index;
      put(node.code);
      numbers.push(node.args.length);
      for (const arg of node.args) {
        if (arg.purity === "constant") put(arg.code);
        else numbers.push(arg.local);
      }
    });
    return new Int32Array(numbers);
  }

  /** The function's entry in the code section, without the instructions whose values are never used. */
  encode(): number[] {
    const live = this.#nodes.toReversed().filter((node) => {
      if (node.purity !== "effect" && node.uses === 0) return false;
      for (const arg of node.args) {
        arg.uses++;
        arg.depth = node.inline ? node.depth + 1 : 1;
        const nests = arg.purity === "pure" && arg.uses === 1 && arg.scope === node.scope && arg.depth < MOST_NESTED;
        arg.inline = arg.purity === "constant" || nests;
      }
      return true;
    });

    const [start, code]: number[][] = [[], []];
    const put = (into: number[], bytes: Bytes): void => {
      for (let i = 0; i < bytes.length; i++) into.push(bytes[i]);
    };
    const access = (into: number[], instruction: Bytes, local: number): void => {
      into.push(instruction[0]);
      put(into, unsigned(local));
    };
    // Node 24 builds a constant row anew wherever it stands, in up to nine instructions, even inside a loop.
    // So each is made once, at the start.
    const localOfRow = remembered((row: Node) => {
      const local = this.newLocal(ValueType.v128);
      put(start, row.code);
      access(start, op.localSet, local);
      return local;
    });
    const spare: number[] = [];
    const write = (node: Node): void => {
      for (let i = 0; i < node.args.length; i++) {
        const arg = node.args[i];
        if (arg.purity === "constant" && arg.type === ValueType.v128) access(code, op.localGet, localOfRow(arg));
        else if (arg.inline) write(arg);
        else {
          access(code, op.localGet, arg.local);
          // A use in an inner scope may be in a loop, and so not the last.
          if (--arg.uses === 0 && arg.scope === node.scope && arg.type === ValueType.v128) spare.push(arg.local);
        }
      }
      put(code, node.code);
    };
    for (const node of live.reverse()) {
      if (node.inline) continue;
      write(node);
      if (node.type === undefined) continue;
      const reuses = this.#locals.length > FRESH_LOCALS && node.type === ValueType.v128;
      node.local = (reuses ? spare.pop() : undefined) ?? this.newLocal(node.type);
      access(code, op.localSet, node.local);
    }

    const locals = this.#locals.slice(this.#parameterCount);
    return unsigned(locals.length).concat(
      locals.flatMap((type) => [1, type]),
      start,
      code,
      op.end,
    );
  }
}
