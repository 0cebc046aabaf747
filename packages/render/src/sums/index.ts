// Keeping the film's sums. This file loads no tracer.
export { localSumsCache, SumsCache, type SumsStore } from "./cache.js";
export { decodeSums, encodeSums } from "./format.js";
