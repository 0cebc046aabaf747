import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { usableThreads } from "./threads.js";

test.each([
  [{}, availableParallelism()],
  [{ "cpu.max": "max 100000\n" }, availableParallelism()],
  [{ "cpu.max": "50000 100000\n" }, 1],
  [{ "cpu.max": "900000000 100000\n" }, availableParallelism()],
  [{ "cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n" }, availableParallelism()],
  [{ "cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n" }, 1],
])("a container with %o gets %i threads", (files, threads) => {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-cgroup-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "cpu"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  expect(usableThreads(folder)).toBe(threads);
});
