export { renderFrame, type FrameOptions } from "./render-frame.js";
export { Tracer } from "./tracer.js";
