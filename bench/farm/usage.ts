// What Linux has counted for a running process.
import { readFileSync } from "node:fs";
import type { Service } from "../../test/farm/service.js";

const TICKS_PER_SECOND = 100;

export interface Usage {
  /** User and system, of all threads. */
  cpuSeconds: number;
  /** Resident. */
  bytes: number;
}

export function usageOf({ pid }: Service): Usage {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
  // Fields 14 and 15 in proc_pid_stat(5). The second field, a name in brackets, may hold spaces.
  const [user, system] = read("stat")
    .replace(/^.*\) /, "")
    .split(" ")
    .slice(11)
    .map(Number);
  const kibibytes = Number(/VmRSS:\s*(\d+)/.exec(read("status"))?.[1]);
  return { cpuSeconds: (user + system) / TICKS_PER_SECOND, bytes: kibibytes * 1024 };
}
