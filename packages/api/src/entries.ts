// The same paths from `src`, from `dist` and from the bundle, as long as this file stays at the top.
export const RENDER_PROCESS = new URL("../dist/library-process.js", import.meta.url);
export const HOST_WATCH_THREAD = new URL("../dist/host-watch-thread.js", import.meta.url);
