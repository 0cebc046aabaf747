/** This file lies beside the thread's, so the address holds in the sources, the build and the bundle alike. */
export const PICTURE_THREAD = new URL("../dist/picture-thread.js", import.meta.url);
