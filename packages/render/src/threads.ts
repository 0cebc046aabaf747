import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

/** Where a Linux container's processor limit is, as a quota and then a period, under cgroup versions 2 and 1. */
const QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]];

/** How many threads this process can keep busy. Node 20 counts the host's processors even in a limited container. */
export function usableThreads(cgroupFolder = "/sys/fs/cgroup"): number {
  const limits = QUOTA_FILES.map((files) => {
    const [quota, period] = files.flatMap((file) => readWords(`${cgroupFolder}/${file}`)).map(Number);
    return quota > 0 && period > 0 ? Math.ceil(quota / period) : Infinity;
  });
  return Math.min(availableParallelism(), ...limits);
}

function readWords(path: string): string[] {
  try {
    return readFileSync(path, "utf8").trim().split(" ");
  } catch {
    return [];
  }
}
