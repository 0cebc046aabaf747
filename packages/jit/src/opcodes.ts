/** The part of WebAssembly 2.0's binary format (section 5.4 of the specification) that we emit. */

export type Bytes = readonly number[];

export const ValueType = { i32: 0x7f, f32: 0x7d, v128: 0x7b } as const;
export type ValueType = (typeof ValueType)[keyof typeof ValueType];

/** Unsigned LEB128. */
export function unsigned(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

/** Signed LEB128. */
export function signed(value: number): number[] {
  return value >= -64 && value < 64 ? [value & 127] : [(value & 127) | 128, ...signed(value >> 7)];
}

/** Staging runs cold while the user waits, and asks for the same few instructions thousands of times. */
export function remembered<Key, Result>(make: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  return (key) => {
    const result = known.get(key) ?? make(key);
    known.set(key, result);
    return result;
  };
}

const simd = (code: number): Bytes => [0xfd, ...unsigned(code)];

/** One operation's instruction for a uniform value and for one per lane. */
export type Opcodes = readonly [uniform: Bytes, lanes: Bytes];

const both = (uniform: number, lanes: number): Opcodes => [[uniform], simd(lanes)];

export const floatOps = {
  eq: both(0x5b, 65),
  ne: both(0x5c, 66),
  lt: both(0x5d, 67),
  le: both(0x5f, 69),
  abs: both(0x8b, 224),
  neg: both(0x8c, 225),
  ceil: both(0x8d, 103),
  floor: both(0x8e, 104),
  trunc: both(0x8f, 105),
  round: both(0x90, 106),
  sqrt: both(0x91, 227),
  add: both(0x92, 228),
  sub: both(0x93, 229),
  mul: both(0x94, 230),
  div: both(0x95, 231),
  toInt: [[0xfc, 0], simd(248)] as Opcodes,
};

export const intOps = {
  eq: both(0x46, 55),
  ne: both(0x47, 56),
  lt: both(0x48, 57),
  below: both(0x49, 58),
  le: both(0x4c, 61),
  add: both(0x6a, 174),
  sub: both(0x6b, 177),
  mul: both(0x6c, 181),
  and: both(0x71, 78),
  or: both(0x72, 80),
  xor: both(0x73, 81),
  shl: both(0x74, 171),
  sar: both(0x75, 172),
  shr: both(0x76, 173),
  not: both(0x45, 77),
  toFloat: both(0xb2, 250),
};

export const op = {
  unreachable: [0x00],
  block: [0x02, 0x40],
  loop: [0x03, 0x40],
  if: [0x04, 0x40],
  else: [0x05],
  end: [0x0b],
  br: [0x0c],
  brIf: [0x0d],
  call: [0x10],
  callIndirect: [0x11],
  drop: [0x1a],
  select: [0x1b],
  localGet: [0x20],
  localSet: [0x21],
  loadInt: [0x28],
  loadFloat: [0x2a],
  loadByte: [0x2d],
  storeInt: [0x36],
  storeFloat: [0x38],
  intConstant: [0x41],
  floatConstant: [0x43],
  quotient: [0x6e],
  leadingZeros: [0x67],
  floatToBits: [0xbc],
  bitsToFloat: [0xbe],
  atomicAdd: [0xfe, 0x1e],
  loadRow: simd(0),
  loadSplat: simd(9),
  storeRow: simd(11),
  rowConstant: simd(12),
  shuffle: simd(13),
  swizzle: simd(14),
  splatInt: simd(17),
  splatFloat: simd(19),
  intLane: simd(27),
  floatLane: simd(31),
  bitSelect: simd(82),
  anyTrue: simd(83),
  loadLane: simd(86),
  loadFirstLane: simd(92),
  storeLane: simd(90),
  intMin: simd(182),
  unsignedMin: simd(183),
  intMax: simd(184),
  floatMin: simd(234),
  floatMax: simd(235),
} satisfies Record<string, Bytes>;
