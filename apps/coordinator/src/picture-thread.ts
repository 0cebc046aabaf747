import { parentPort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { Darkroom, type ListBuckets } from "./pictures/darkroom.js";
import { isFullDisk } from "./refusal.js";

const darkroom: Darkroom = new Darkroom((...query) => coordinator.list(...query));

const functions = {
  /** False if the disk is full: an error's code does not cross between threads. */
  encode: (...request: Parameters<Darkroom["encode"]>): Promise<boolean> =>
    darkroom.encode(...request).then(
      () => true,
      (error: unknown) => (isFullDisk(error) ? false : Promise.reject(error)),
    ),
  noisy: darkroom.noisy.bind(darkroom),
  live: darkroom.live.bind(darkroom),
  thumbnail: darkroom.thumbnail.bind(darkroom),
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
