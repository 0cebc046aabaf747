export { estimateMemory, type MemoryEstimate } from "./estimate.js";
export { createRenderer, type Renderer } from "./renderer.js";
export { MEMORY_LIMIT, OutOfMemory } from "./runtime/heap.js";
export * from "./tile.js";
