import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { usableThreads } from "./threads.js";

const V2 = "sys/fs/cgroup/cpu.max";
const v1 = (quota: number) => ({
  "sys/fs/cgroup/cpu/cpu.cfs_quota_us": `${quota}\n`,
  "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
});

test.each([
  [{}, availableParallelism()],
  [{ [V2]: "max 100000\n" }, availableParallelism()],
  [{ [V2]: "50000 100000\n" }, 1],
  [{ [V2]: "150000 100000\n" }, 2],
  [{ [V2]: "350000 100000\n" }, 4],
  [{ [V2]: "900000000 100000\n" }, 5],
  [{ "proc/self/cgroup": "0::/farm/worker\n", "sys/fs/cgroup/farm/cpu.max": "250000 100000\n" }, 3],
  [v1(-1), availableParallelism()],
  [v1(100_000), 1],
  [v1(250_000), 3],
])("a container on five processors with %o gets %i threads", (files, threads) => {
  const root = mkdtempSync(join(tmpdir(), "rayfarm-cgroup-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries({ "proc/self/status": "Cpus_allowed_list:\t0-3,8\n", ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  expect(usableThreads(root)).toBe(threads);
});
