export * from "./compile.js";
export * from "./control.js";
export * from "./dispatch.js";
export * from "./fingerprint.js";
export * from "./instance.js";
export * from "./lanes.js";
export * from "./math.js";
export {
  addressOf,
  atomicAdd,
  laneAddresses,
  loadByte,
  loadFirstLane,
  loadFloat,
  loadFloats,
  loadInt,
  loadInts,
  lookUp,
  lookUpRow,
  ROW,
  store,
  WORD,
} from "./memory.js";
export { callShared, Module } from "./module.js";
export * from "./run.js";
export * from "./struct.js";
export { Bool, bool, type BoolLike, Float, float, type FloatLike, Int, int, type IntLike, LANES } from "./values.js";
export * from "./vec3.js";
