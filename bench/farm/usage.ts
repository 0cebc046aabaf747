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

/** Fields 14 to 17 in proc_pid_stat(5): its own user and system time, and that of the children that have ended. */
function secondsOf(pid: number | undefined): number[] {
  // The second field, a name in brackets, may hold spaces.
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return fields.slice(11, 15).map((ticks) => Number(ticks) / TICKS_PER_SECOND);
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function usageOf({ pid }: Service): Usage {
  const kibibytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  return { cpuSeconds: sum(secondsOf(pid).slice(0, 2)), bytes: kibibytes * 1024 };
}

/** The processor time that these services with their children, and the commands that `work` runs, take meanwhile. */
export async function cpuSecondsOf(work: () => Promise<unknown>, services: Service[] = []): Promise<number> {
  const soFar = (): number =>
    sum(secondsOf(process.pid).slice(2)) +
    sum(services.flatMap((service) => [service.pid, ...service.children()].flatMap(secondsOf)));
  const before = soFar();
  await work();
  return soFar() - before;
}
