/** Staged loads and stores. A word is 4 bytes, and a row is four words side by side. */
import { Body, type Node } from "./body.js";
import { eachLane, type Four, lane, transpose } from "./lanes.js";
import { type Bytes, op, unsigned, ValueType } from "./opcodes.js";
import { Bool, Float, Int, int, type IntLike, type Value } from "./values.js";

const { i32, f32, v128 } = ValueType;

export const WORD = 4;
export const ROW = 16;

/** Lanes that are masked off read from address 0, so a module's first bytes are kept as zeros. */
export const ZERO_BYTES = 1024;

const withOffset = (code: Bytes, offset: number, ...rest: number[]): Bytes => code.concat(2, unsigned(offset), rest);

function read(code: Bytes, type: ValueType, ...args: Node[]): Node {
  return Body.current.append(code, args, type, "read");
}

/** The four addresses of a gather, each uniform. */
export function laneAddresses(address: Int): Int[] {
  const { mask } = Body.current;
  const safe = mask === undefined ? address : new Bool(mask).select(address, 0);
  return eachLane((index) => lane(safe, index));
}

/** One word from each of four addresses. */
function gatherWord(addresses: readonly Int[], offset: number): Int {
  let words = read(withOffset(op.loadSplat, offset), v128, addresses[0].node);
  for (const index of [1, 2, 3])
    words = read(withOffset(op.loadLane, offset, index), v128, addresses[index].node, words);
  return new Int(words);
}

export function scatterWord(addresses: readonly Int[], offset: number, words: Value): void {
  const { node } = words.spread();
  eachLane((index) => Body.current.effect(withOffset(op.storeLane, offset, index), addresses[index].node, node));
}

/** With an address per lane, this gathers. */
export function loadInt(address: IntLike, offset = 0): Int {
  const at = int(address);
  return at.uniform
    ? new Int(read(withOffset(op.loadInt, offset), i32, at.node))
    : gatherWord(laneAddresses(at), offset);
}

export function loadFloat(address: IntLike, offset = 0): Float {
  const at = int(address);
  return at.uniform ? new Float(read(withOffset(op.loadFloat, offset), f32, at.node)) : loadInt(at, offset).asFloat();
}

export function loadByte(address: Int, offset = 0): Int {
  return new Int(read([...op.loadByte, 0, ...unsigned(offset)], i32, address.node));
}

/** The row at a uniform address, a word to a lane. */
export function loadInts(address: IntLike, offset = 0): Int {
  return new Int(read(withOffset(op.loadRow, offset), v128, int(address).node));
}

export function loadFloats(address: IntLike, offset = 0): Float {
  return loadInts(address, offset).asFloat();
}

/** At a uniform address: a word if the value is uniform, and else a row. Masks do not hold a store back. */
export function store(address: IntLike, value: Value, offset = 0): void {
  const code = !value.uniform ? op.storeRow : value instanceof Float ? op.storeFloat : op.storeInt;
  Body.current.effect(withOffset(code, offset), int(address).node, value.node);
}

/** Gives the word as it was before. */
export function atomicAdd(address: IntLike, amount: IntLike, offset = 0): Int {
  const args = [int(address).node, int(amount).node];
  return new Int(Body.current.append(withOffset(op.atomicAdd, offset), args, i32, "effect"));
}

/** `table[index]`, for an index that is in range. The table is put into the module, once. */
export function lookUp(table: Float32Array, index: IntLike): Float {
  return loadFloat(int(index).shl(2), addressOf(table));
}

/** `table[index]` and the three after it, for about the cost of one. */
export function lookUpRow(table: Float32Array, index: Int): Four<Float> {
  const start = addressOf(table);
  return transpose(laneAddresses(index.shl(2)).map((address) => loadFloats(address, start)));
}

/** Where the module keeps a constant table. */
export function addressOf(table: Float32Array): number {
  return Body.current.addressOf(table);
}
