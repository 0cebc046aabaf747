/** The same path from `src`, from `dist` and from the bundle, as long as this file stays at the top. */
export const TRACE_THREAD = new URL("../dist/trace-thread.js", import.meta.url);
