/** For other packages that run kernels on a renderer's threads. */
export { Arena, Heap } from "./heap.js";
export type { Kernel } from "./job.js";
export { compileKernel, type Threads } from "./pool.js";
