export { estimateMemory } from "./estimate.js";
export { createRenderer, type Renderer, type TraceOptions } from "./renderer.js";
export { MEMORY_LIMIT } from "./runtime/heap.js";
export * from "./tile.js";
