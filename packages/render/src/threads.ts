import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";

/** Where a Linux container's processor limit is, as a quota and then a period, under cgroup versions 2 and 1. */
const QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]];

/**
 * How many threads this process can keep busy: a container's quota, rounded up. `availableParallelism` ignores the
 * quota on Node 20, and from Node 22 rounds it down, which would leave a third of 1.5 processors unused.
 */
export function usableThreads(root = "/"): number {
  const group = /^0::(.*)$/m.exec(readText(`${root}/proc/self/cgroup`))?.[1].split("/") ?? [""];
  const folders = group.map((_, depth) => `${root}/sys/fs/cgroup${group.slice(0, depth + 1).join("/")}`);
  const limit = Math.min(...folders.flatMap((folder) => QUOTA_FILES.map((files) => quotaIn(folder, files))));
  return limit === Infinity ? availableParallelism() : Math.min(Math.ceil(limit), allowedProcessors(root));
}

function quotaIn(folder: string, files: string[]): number {
  const [quota, period] = files.flatMap((file) => readText(`${folder}/${file}`).split(" ")).map(Number);
  return quota > 0 && period > 0 ? quota / period : Infinity;
}

/** The size of the affinity mask, which Linux lists like `0-3,8`. */
function allowedProcessors(root: string): number {
  const list = /^Cpus_allowed_list:\s*(\S+)/m.exec(readText(`${root}/proc/self/status`))?.[1];
  if (list === undefined) return cpus().length || availableParallelism();
  const ranges = list.split(",").map((range) => range.split("-").map(Number));
  return ranges.reduce((sum, [first, last = first]) => sum + last - first + 1, 0);
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return "";
  }
}
