export { checkMemory, type MemoryFindings } from "./check-memory.js";
export { memoryToLoad, usableMemory } from "./memory.js";
export { prove } from "./proof.js";
export { renderFrame, type FrameOptions } from "./render-frame.js";
export { localSumsCache } from "./sums/cache.js";
export { frameKey, Tracer } from "./tracer.js";
export { usableThreads } from "./threads.js";
export { withSettings } from "./with-settings.js";
