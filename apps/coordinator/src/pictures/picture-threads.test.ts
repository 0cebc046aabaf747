import { expect, test } from "vitest";
import { PictureThreads } from "./picture-threads.js";

test("once closed, it starts no thread that would keep the process alive", async () => {
  const threads = new PictureThreads({ list: () => [] }, 1);
  await threads.close();
  let started = 0;
  const count = () => started++;
  process.on("worker", count);
  threads.warmUp();
  await expect(threads.run((thread) => thread.prove())).rejects.toThrow("stopping");
  await new Promise(setImmediate);
  process.off("worker", count);
  expect(started).toBe(0);
});
