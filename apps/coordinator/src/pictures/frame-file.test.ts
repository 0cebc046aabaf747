import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JobSettings } from "@rayfarm/protocol";
import { expect, onTestFinished, test } from "vitest";
import { FrameFile } from "./frame-file.js";

test("a denoised bucket of 0.1.0 holds passes that the job did not ask for", () => {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-frame-"));
  const path = join(folder, "pixels");
  const file = new FrameFile({ path, settings: { render: { passes: false, denoise: true } } as JobSettings });
  onTestFinished(() => (file.close(), rmSync(folder, { recursive: true })));
  writeFileSync(
    path,
    new Float32Array(2 * 14).map((_, index) => index),
  );
  const rect = { x: 0, y: 0, width: 1, height: 2 };
  const bucket = { id: 1, kind: "denoise", rect, offset: 0, ms: 1, threads: 1, worker: "one" } as const;
  const rgba = Float32Array.of(0, 1, 2, 3, 14, 15, 16, 17);
  expect(file.stitcher([bucket], 4)(rect).pixels).toEqual(rgba);
  expect(file.shrink(bucket, rect, 1).pixels).toEqual(rgba);
});
