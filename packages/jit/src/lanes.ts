/** Operations across lanes, for the few modules that lay data out by hand. Shading code has no use for them. */
import { op, remembered, ValueType } from "./opcodes.js";
import { type Bool, Float, Int, pure, rowConstant } from "./values.js";

const { i32, f32, v128 } = ValueType;

export type Four<T> = readonly [T, T, T, T];

export function intLanes(...values: Four<number>): Int {
  return new Int(rowConstant(Int32Array.from(values)));
}

export function floatLanes(...values: Four<number>): Float {
  return new Float(rowConstant(Float32Array.from(values)));
}

/** One lane's number, as a uniform value. */
export function lane<T extends Float | Int>(value: T, index: number): T {
  if (value.uniform) return value;
  const [code, type] = value instanceof Float ? [op.floatLane, f32] : [op.intLane, i32];
  return value.withNode(pure(code.concat(index), type, value.node)) as T;
}

const shuffleCode = remembered((octal: number) =>
  op.shuffle.concat(Array.from({ length: 16 }, (_, byte) => ((octal >> (3 * (byte >> 2))) & 7) * 4 + (byte & 3))),
);

/** Picks lanes by number: 0 to 3 from `a`, 4 to 7 from `b`. */
export function shuffle<T extends Float | Int>(a: T, order: Four<number>, b: T = a): T {
  const code = shuffleCode(order[0] + 8 * order[1] + 64 * order[2] + 512 * order[3]);
  return a.withNode(pure(code, v128, a.spread().node, b.spread().node)) as T;
}

/** One lane's number, in every lane. */
export function broadcast<T extends Float | Int>(value: T, index: number): T {
  return shuffle(value, [index, index, index, index]);
}

/** Each byte of the result is the byte of `value` that the same byte of `indices` names, or 0 past 15. */
export function pickBytes<T extends Float | Int>(value: T, indices: Int): T {
  return value.withNode(pure(op.swizzle, v128, value.node, indices.node)) as T;
}

/**
 * `2 · signs[index % 16]`, for 16 signs of -1, 0 or 1, without touching memory. The table fits in one register
 * because 2 and -2 differ from 0 in their top byte alone.
 */
export function lookUpDoubledSign(signs: readonly number[], index: Int): Float {
  const topBytes = Uint8Array.from(signs, (sign) => [0xc0, 0, 0x40][sign + 1]);
  const table = new Int(rowConstant(new Int32Array(topBytes.buffer)));
  return pickBytes(table, index.spread().shl(24).and(0x0f00_0000).or(0x0080_8080)).asFloat();
}

/** The bits of `a` where `mask` has ones, and of `b` elsewhere. */
export function mergeBits(mask: Int, a: Int, b: Int): Int {
  return new Int(pure(op.bitSelect, v128, a.spread().node, b.spread().node, mask.spread().node));
}

/** As unsigned numbers. Among floats' bits, that puts what is negative or NaN last. */
export function unsignedMin(a: Int, b: Int): Int {
  return new Int(pure(op.unsignedMin, v128, a.spread().node, b.spread().node));
}

/** All bits in the lanes that are true. */
export function maskBits(condition: Bool): Int {
  return new Int(condition.spread().node);
}

/** A uniform number whose byte i is 255 if lane i is true. On Arm this takes a third of the time of a bit mask. */
export function maskBytes(condition: Bool): Int {
  return lane(pickBytes(maskBits(condition), intLanes(0x0c080400, 0, 0, 0)), 0);
}

/** Combines all four lanes, and gives the result in each. */
export function reduceLanes<T extends Float | Int>(value: T, combine: (a: T, b: T) => T): T {
  const pairs = combine(value, shuffle(value, [1, 0, 3, 2]));
  return combine(pairs, shuffle(pairs, [2, 3, 0, 1]));
}

/** Interleaving is the one kind of shuffle that is a single instruction on both x86 and Arm. */
export function transpose<T extends Float | Int>(rows: readonly T[]): Four<T> {
  const low = (a: T, b: T): T => shuffle(a, [0, 4, 1, 5], b);
  const high = (a: T, b: T): T => shuffle(a, [2, 6, 3, 7], b);
  const [a, b, c, d] = [low(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[0], rows[2]), high(rows[1], rows[3])];
  return [low(a, b), high(a, b), low(c, d), high(c, d)];
}

export function eachLane<T>(each: (index: number) => T): T[] {
  return [each(0), each(1), each(2), each(3)];
}
