export { createRenderer, estimateMemory, MEMORY_LIMIT, type Renderer, type TraceOptions } from "./renderer.js";
export * from "./tile.js";
