import { parentPort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { FrameEncoder, type ListBuckets } from "./pictures/frame-encoder.js";
import { isFullDisk } from "./http-error.js";

const encoder: FrameEncoder = new FrameEncoder((...query) => coordinator.list(...query));

const functions = {
  /** Nothing if the disk is full: an error's code does not cross between threads. */
  encode: (...request: Parameters<FrameEncoder["encode"]>): Promise<Uint8Array[] | undefined> =>
    encoder.encode(...request).catch((error: unknown) => (isFullDisk(error) ? undefined : Promise.reject(error))),
  judge: encoder.judge.bind(encoder),
  noisy: encoder.noisy.bind(encoder),
  live: encoder.live.bind(encoder),
  thumbnail: encoder.thumbnail.bind(encoder),
  prove: async (): Promise<string> => {
    const { prove, Tracer } = await import("@rayfarm/render");
    const tracer = new Tracer({ threads: 1 });
    return prove(tracer).finally(() => tracer.close());
  },
};
export type PictureFunctions = typeof functions;

const coordinator = createBirpc<{ list: ListBuckets }, object>(functions, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => void parentPort?.on("message", listener),
  timeout: -1,
});
