import { inspectScene, localSource } from "@rayfarm/scene";
import { expect, test } from "vitest";
import { checkPictureFits } from "./memory.js";

test("a picture that cannot fit in memory is refused, and a region of it is not", async () => {
  const { render } = await inspectScene(localSource({}, { width: 16_384, height: 16_384 }));
  const usable = 8 * 1024 * 1024 * 1024;
  const withPasses = { ...render, passes: true };
  expect(() => checkPictureFits({ ...render, denoise: true }, undefined, usable)).not.toThrow();
  expect(() => checkPictureFits(withPasses, undefined, usable)).toThrow(
    "needs 14.0 GiB of memory, and this machine has 8.0",
  );
  expect(() => checkPictureFits(withPasses, { x: 0, y: 0, width: 999, height: 999 }, usable)).not.toThrow();
});
