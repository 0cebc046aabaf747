/** Staged loads and stores. A word is 4 bytes, and a row is four words side by side. */
import { Body, type Node } from "./body.js";
import { WRAPS_ADDRESSES } from "./instance.js";
import { eachLane, type Four, lane, transpose } from "./lanes.js";
import { type Bytes, op, unsigned, ValueType } from "./opcodes.js";
import { Bool, Float, Int, int, type IntLike, type Value } from "./values.js";

const { i32, f32, v128 } = ValueType;

export const WORD = 4;
export const ROW = 16;

/** Lanes that are masked off read from address 0, so a module's first bytes are kept as zeros. */
export const ZERO_BYTES = 1024;

/** An instruction with its alignment hint, offset and lane, then its address. Every access is made here. */
function access(code: Bytes, address: Int, offset: number, ...laneIndex: number[]): [code: Bytes, address: Node] {
  const alignment = code === op.loadByte ? 0 : 2;
  // WebAssembly adds an instruction's own offset in 33 bits, which could leave the memory's address space.
  const [base, immediate] = WRAPS_ADDRESSES ? [address.add(offset), 0] : [address, offset];
  return [code.concat(alignment, unsigned(immediate), laneIndex), base.node];
}

function read([code, address]: [Bytes, Node], type: ValueType, ...args: Node[]): Node {
  return Body.current.append(code, [address, ...args], type, "read");
}

/** The four addresses of a gather, each uniform. */
export function laneAddresses(address: Int): Int[] {
  const { mask } = Body.current;
  const safe = mask === undefined ? address : new Bool(mask).select(address, 0);
  return eachLane((index) => lane(safe, index));
}

/** One word from each of four addresses. */
function gatherWord(addresses: readonly Int[], offset: number): Int {
  let words = read(access(op.loadSplat, addresses[0], offset), v128);
  for (const index of [1, 2, 3]) words = read(access(op.loadLane, addresses[index], offset, index), v128, words);
  return new Int(words);
}

export function scatterWord(addresses: readonly Int[], offset: number, words: Value): void {
  const { node } = words.spread();
  eachLane((index) => Body.current.effect(...access(op.storeLane, addresses[index], offset, index), node));
}

/** With an address per lane, this gathers. */
export function loadInt(address: IntLike, offset = 0): Int {
  const at = int(address);
  return at.uniform ? new Int(read(access(op.loadInt, at, offset), i32)) : gatherWord(laneAddresses(at), offset);
}

export function loadFloat(address: IntLike, offset = 0): Float {
  const at = int(address);
  return at.uniform ? new Float(read(access(op.loadFloat, at, offset), f32)) : loadInt(at, offset).asFloat();
}

export function loadByte(address: Int, offset = 0): Int {
  return new Int(read(access(op.loadByte, address, offset), i32));
}

/** The row at a uniform address, a word to a lane. */
export function loadInts(address: IntLike, offset = 0): Int {
  return new Int(read(access(op.loadRow, int(address), offset), v128));
}

export function loadFloats(address: IntLike, offset = 0): Float {
  return loadInts(address, offset).asFloat();
}

/** The word at a uniform address, and three zeros. Arm multiplies by a `broadcast` of it at no extra cost. */
export function loadFirstLane(address: IntLike, offset = 0): Float {
  return new Float(read(access(op.loadFirstLane, int(address), offset), v128));
}

/** At a uniform address: a word if the value is uniform, and else a row. Masks do not hold a store back. */
export function store(address: IntLike, value: Value, offset = 0): void {
  const code = !value.uniform ? op.storeRow : value instanceof Float ? op.storeFloat : op.storeInt;
  Body.current.effect(...access(code, int(address), offset), value.node);
}

/** Gives the word as it was before. */
export function atomicAdd(address: IntLike, amount: IntLike, offset = 0): Int {
  const [code, at] = access(op.atomicAdd, int(address), offset);
  return new Int(Body.current.append(code, [at, int(amount).node], i32, "effect"));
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
