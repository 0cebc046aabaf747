import { inspectScene, localSource } from "@rayfarm/scene";
import { expect, test } from "vitest";
import { checkPictureFits } from "./memory.js";

test("a picture that cannot fit in memory is refused, and a region of it is not", async () => {
  const { render } = await inspectScene(localSource({}, { width: 16_384, height: 16_384 }));
  const usable = 8 * 1024 * 1024 * 1024;
  const denoised = { ...render, denoise: true };
  expect(() => checkPictureFits(render, undefined, usable)).not.toThrow();
  expect(() => checkPictureFits(denoised, undefined, usable)).toThrow(
    "needs 28.0 GiB of memory, and this machine has 8.0",
  );
  expect(() => checkPictureFits(denoised, { x: 0, y: 0, width: 999, height: 999 }, usable)).not.toThrow();
});
