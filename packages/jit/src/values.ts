/**
 * Staged numbers. Operations on them compute nothing: they append instructions to the function being defined.
 * A value is uniform or has one number per lane, and an operation on both kinds gives one per lane.
 * Constants are folded, with x · 0 = 0 and no −0, so what a scene does not use leaves no code behind.
 */
import { Body, constantNode, type Node } from "./body.js";
import { type Bytes, floatOps, intOps, op, type Opcodes, remembered, signed, ValueType } from "./opcodes.js";

export const LANES = 4;

export type FloatLike = Float | number;
export type IntLike = Int | number;
export type BoolLike = Bool | boolean;

const { i32, f32, v128 } = ValueType;

export function pure(code: Bytes, type: ValueType, ...args: Node[]): Node {
  return Body.current.append(code, args, type, "pure");
}

export function rowConstant(numbers: Float32Array | Int32Array): Node {
  return constantNode([...op.rowConstant, ...new Uint8Array(numbers.buffer)], v128);
}

const floatCode = remembered((value: number) => [
  ...op.floatConstant,
  ...new Uint8Array(Float32Array.of(value + 0).buffer),
]);
const floatRow = remembered((value: number) => rowConstant(new Float32Array(LANES).fill(value + 0)));
const intRow = remembered((value: number) => rowConstant(new Int32Array(LANES).fill(value)));

export abstract class Value {
  constructor(
    readonly node: Node,
    /** The value, if it is known while staging. */
    readonly constant?: number,
  ) {}

  get uniform(): boolean {
    return this.node.type !== v128;
  }

  /** The same value in every lane. */
  abstract spread(): Value;

  /** A value of the same class. */
  withNode(node: Node): this {
    return new (this.constructor as new (node: Node) => this)(node);
  }

  /** Catches `a < b` and `a + b`, which would otherwise be silently wrong. */
  valueOf(): never {
    throw new TypeError("A staged value has no number yet. Use its methods, such as a.lt(b) and a.add(b).");
  }
}

function unary(ops: Opcodes, type: ValueType, a: Value): Node {
  return a.uniform ? pure(ops[0], type, a.node) : pure(ops[1], v128, a.node);
}

function binary(ops: Opcodes, type: ValueType, a: Value, b: Value): Node {
  return a.uniform && b.uniform
    ? pure(ops[0], type, a.node, b.node)
    : pure(ops[1], v128, a.spread().node, b.spread().node);
}

function compare(ops: Opcodes, a: Value, b: Value, fold: (a: number, b: number) => boolean): Bool {
  if (a.constant !== undefined && b.constant !== undefined) return bool(fold(a.constant, b.constant));
  return new Bool(binary(ops, i32, a, b));
}

export function float(value: FloatLike): Float {
  if (value instanceof Float) return value;
  return new Float(constantNode(floatCode(value), f32), Math.fround(value));
}

export function int(value: IntLike): Int {
  if (value instanceof Int) return value;
  return new Int(constantNode(op.intConstant.concat(signed(value | 0)), i32), value | 0);
}

export function bool(value: BoolLike): Bool {
  if (value instanceof Bool) return value;
  return new Bool(int(Number(value)).node, Number(value));
}

/** 32-bit IEEE 754. */
export class Float extends Value {
  spread(): Float {
    if (!this.uniform) return this;
    if (this.constant === undefined) return new Float(pure(op.splatFloat, v128, this.node));
    return new Float(floatRow(this.constant));
  }

  #unary(ops: Opcodes, fold: (a: number) => number): Float {
    return this.constant === undefined ? new Float(unary(ops, f32, this)) : float(fold(this.constant));
  }

  #binary(ops: Opcodes, other: Float, fold: (a: number, b: number) => number): Float {
    if (this.constant !== undefined && other.constant !== undefined) return float(fold(this.constant, other.constant));
    return new Float(binary(ops, f32, this, other));
  }

  add(other: FloatLike): Float {
    const b = float(other);
    return this.constant === 0 ? b : b.constant === 0 ? this : this.#binary(floatOps.add, b, (x, y) => x + y);
  }

  sub(other: FloatLike): Float {
    const b = float(other);
    return b.constant === 0 ? this : this.#binary(floatOps.sub, b, (x, y) => x - y);
  }

  mul(other: FloatLike): Float {
    const b = float(other);
    if (this.constant === 0 || b.constant === 1) return this;
    return b.constant === 0 || this.constant === 1 ? b : this.#binary(floatOps.mul, b, (x, y) => x * y);
  }

  div(other: FloatLike): Float {
    const b = float(other);
    return this.constant === 0 || b.constant === 1 ? this : this.#binary(floatOps.div, b, (x, y) => x / y);
  }

  neg(): Float {
    return this.#unary(floatOps.neg, (x) => -x);
  }

  abs(): Float {
    return this.#unary(floatOps.abs, Math.abs);
  }

  sqrt(): Float {
    return this.#unary(floatOps.sqrt, Math.sqrt);
  }

  floor(): Float {
    return this.#unary(floatOps.floor, Math.floor);
  }

  ceil(): Float {
    return this.#unary(floatOps.ceil, Math.ceil);
  }

  trunc(): Float {
    return this.#unary(floatOps.trunc, Math.trunc);
  }

  /** Halves go to the even number. */
  round(): Float {
    return new Float(unary(floatOps.round, f32, this));
  }

  square(): Float {
    return this.mul(this);
  }

  reciprocal(): Float {
    return float(1).div(this);
  }

  oneMinus(): Float {
    return float(1).sub(this);
  }

  /** If this is NaN, gives `limit`. */
  min(limit: FloatLike): Float {
    const b = float(limit);
    if (this.uniform && b.uniform) return this.lt(b).select(this, b);
    return new Float(pure(op.floatMin, v128, b.spread().node, this.spread().node));
  }

  /** If this is NaN, gives `limit`. */
  max(limit: FloatLike): Float {
    const b = float(limit);
    if (this.uniform && b.uniform) return this.gt(b).select(this, b);
    return new Float(pure(op.floatMax, v128, b.spread().node, this.spread().node));
  }

  /** If this is NaN, gives `low`. */
  clamp(low: FloatLike, high: FloatLike): Float {
    return this.max(low).min(high);
  }

  /** From this at t = 0 to `other` at t = 1. */
  mix(other: FloatLike, t: FloatLike): Float {
    return float(t).constant === 1 ? float(other) : this.add(float(other).sub(this).mul(t));
  }

  eq(other: FloatLike): Bool {
    return compare(floatOps.eq, this, float(other), (x, y) => x === y);
  }

  ne(other: FloatLike): Bool {
    return compare(floatOps.ne, this, float(other), (x, y) => x !== y);
  }

  lt(other: FloatLike): Bool {
    return compare(floatOps.lt, this, float(other), (x, y) => x < y);
  }

  le(other: FloatLike): Bool {
    return compare(floatOps.le, this, float(other), (x, y) => x <= y);
  }

  gt(other: FloatLike): Bool {
    return float(other).lt(this);
  }

  ge(other: FloatLike): Bool {
    return float(other).le(this);
  }

  /** Toward zero, saturating; NaN gives 0. */
  toInt(): Int {
    return new Int(unary(floatOps.toInt, i32, this));
  }

  /** Never of a NaN that matters: its sign differs between processors. */
  bits(): Int {
    return new Int(this.uniform ? pure(op.floatToBits, i32, this.node) : this.node);
  }
}

/** 32 bits, wrapping; signed unless a method says otherwise. */
export class Int extends Value {
  spread(): Int {
    if (!this.uniform) return this;
    if (this.constant === undefined) return new Int(pure(op.splatInt, v128, this.node));
    return new Int(intRow(this.constant));
  }

  #binary(ops: Opcodes, other: IntLike, identity: number, fold: (a: number, b: number) => number): Int {
    const b = int(other);
    if (this.constant !== undefined && b.constant !== undefined) return int(fold(this.constant, b.constant));
    return b.constant === identity ? this : new Int(binary(ops, i32, this, b));
  }

  /** Every lane shifts by the same, uniform, count. */
  #shift(ops: Opcodes, count: IntLike): Int {
    const code = ops[this.uniform ? 0 : 1];
    return count === 0 ? this : new Int(pure(code, this.uniform ? i32 : v128, this.node, int(count).node));
  }

  add(other: IntLike): Int {
    return this.#binary(intOps.add, other, 0, (x, y) => x + y);
  }

  sub(other: IntLike): Int {
    return this.#binary(intOps.sub, other, 0, (x, y) => x - y);
  }

  mul(other: IntLike): Int {
    return this.#binary(intOps.mul, other, 1, Math.imul);
  }

  and(other: IntLike): Int {
    return this.#binary(intOps.and, other, -1, (x, y) => x & y);
  }

  or(other: IntLike): Int {
    return this.#binary(intOps.or, other, 0, (x, y) => x | y);
  }

  xor(other: IntLike): Int {
    return this.#binary(intOps.xor, other, 0, (x, y) => x ^ y);
  }

  shl(count: IntLike): Int {
    return this.#shift(intOps.shl, count);
  }

  /** Shifts zeros in. */
  shr(count: IntLike): Int {
    return this.#shift(intOps.shr, count);
  }

  /** Shifts the sign in. */
  sar(count: IntLike): Int {
    return this.#shift(intOps.sar, count);
  }

  min(other: IntLike): Int {
    const b = int(other);
    if (this.uniform && b.uniform) return this.lt(b).select(this, b);
    return new Int(pure(op.intMin, v128, this.spread().node, b.spread().node));
  }

  max(other: IntLike): Int {
    const b = int(other);
    if (this.uniform && b.uniform) return this.gt(b).select(this, b);
    return new Int(pure(op.intMax, v128, this.spread().node, b.spread().node));
  }

  clamp(low: IntLike, high: IntLike): Int {
    return this.max(low).min(high);
  }

  eq(other: IntLike): Bool {
    return compare(intOps.eq, this, int(other), (x, y) => x === y);
  }

  ne(other: IntLike): Bool {
    return compare(intOps.ne, this, int(other), (x, y) => x !== y);
  }

  lt(other: IntLike): Bool {
    return compare(intOps.lt, this, int(other), (x, y) => x < y);
  }

  le(other: IntLike): Bool {
    return compare(intOps.le, this, int(other), (x, y) => x <= y);
  }

  gt(other: IntLike): Bool {
    return int(other).lt(this);
  }

  ge(other: IntLike): Bool {
    return int(other).le(this);
  }

  /** Unsigned less-than, for addresses: they pass 2³¹. */
  below(other: IntLike): Bool {
    return compare(intOps.below, this, int(other), (x, y) => x >>> 0 < y >>> 0);
  }

  /** Of uniform, unsigned values. */
  quotient(divisor: Int): Int {
    return new Int(pure(op.quotient, i32, this.node, divisor.node));
  }

  /** Of a uniform value. */
  leadingZeros(): Int {
    return new Int(pure(op.leadingZeros, i32, this.node));
  }

  toFloat(): Float {
    return this.constant === undefined ? new Float(unary(intOps.toFloat, f32, this)) : float(this.constant);
  }

  /** The float with these bits. */
  asFloat(): Float {
    return new Float(this.uniform ? pure(op.bitsToFloat, f32, this.node) : this.node);
  }
}

/** Uniform: 0 or 1. In a lane: no bits or all. */
export class Bool extends Value {
  spread(): Bool {
    return this.uniform ? new Bool(int(0).sub(new Int(this.node, this.constant)).spread().node) : this;
  }

  and(other: BoolLike): Bool {
    const b = bool(other);
    if (this.constant === 0 || b.constant === 1) return this;
    return b.constant === 0 || this.constant === 1 ? b : new Bool(binary(intOps.and, i32, this, b));
  }

  or(other: BoolLike): Bool {
    const b = bool(other);
    if (this.constant === 1 || b.constant === 0) return this;
    return b.constant === 1 || this.constant === 0 ? b : new Bool(binary(intOps.or, i32, this, b));
  }

  xor(other: BoolLike): Bool {
    return new Bool(binary(intOps.xor, i32, this, bool(other)));
  }

  not(): Bool {
    return this.constant === undefined ? new Bool(unary(intOps.not, i32, this)) : bool(this.constant === 0);
  }

  /** Whether any lane is true. */
  any(): Bool {
    return this.uniform ? this : new Bool(pure(op.anyTrue, i32, this.node));
  }

  /** 0 or 1. */
  toInt(): Int {
    return this.uniform ? new Int(this.node, this.constant) : new Int(this.node).shr(31);
  }

  /** Both sides are computed. Two plain numbers give a `Float`. */
  select(ifTrue: FloatLike, ifFalse: FloatLike): Float;
  select(ifTrue: IntLike, ifFalse: IntLike): Int;
  select<T extends Value>(ifTrue: T, ifFalse: T): T;
  select(ifTrue: Value | number, ifFalse: Value | number): Value {
    const lift = ifTrue instanceof Int || ifFalse instanceof Int ? int : float;
    const [a, b] = [ifTrue, ifFalse].map((side) => (typeof side === "number" ? lift(side) : side));
    if (this.constant === 1 || a === b || (a.constant !== undefined && a.constant === b.constant)) return a;
    if (this.constant === 0) return b;
    if (this.uniform && a.uniform && b.uniform) {
      if (a instanceof Float) return a.withNode(pure(op.select, f32, a.node, b.node, this.node));
      // V8 turns `select` into a branch, which costs more than this when it is hard to predict.
      const [x, y] = [new Int(a.node, a.constant), new Int(b.node, b.constant)];
      return a.withNode(x.xor(y).and(int(0).sub(this.toInt())).xor(y).node);
    }
    const mask = this.spread().node;
    if (Object.is(b.constant, 0)) return a.withNode(pure(intOps.and[1], v128, a.spread().node, mask));
    return a.withNode(pure(op.bitSelect, v128, a.spread().node, b.spread().node, mask));
  }
}
