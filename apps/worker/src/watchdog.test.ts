import { expect, test } from "vitest";
import { Watchdog, type UsageSample } from "./watchdog.js";

const MIB = 1 << 20;

/** The second at which a load is ended, within an hour. */
function endOf(at: (second: number) => Partial<UsageSample>): number | undefined {
  const watchdog = new Watchdog(30_000);
  for (let second = 0; second < 3600; second++) {
    const busy = { wallMs: 1000 * second, cpuMs: 1000 * second, residentBytes: 100 * MIB, fileBytes: 0, progress: 1 };
    if (watchdog.check({ ...busy, ...at(second) }) !== undefined) return second;
  }
  return undefined;
}

test.each<[string, (second: number) => Partial<UsageSample>, number | undefined]>([
  ["spins", () => ({}), 31],
  ["spins on 64 threads", (second) => ({ cpuMs: 64_000 * second }), 31],
  ["waits for nothing", () => ({ cpuMs: 0 }), 31],
  ["spins and leaks slowly", (second) => ({ residentBytes: (150 + 5 * second) * MIB }), 61],
  ["gets a tenth of a processor", (second) => ({ cpuMs: 100 * second }), 301],
  ["has read 500 MiB", () => ({ fileBytes: 500 * MIB }), 531],
  ["has built 3,150 MiB from a small file", () => ({ residentBytes: 3150 * MIB }), 331],
  [
    "slept for a night with its machine",
    (second) => ({ cpuMs: 0, wallMs: 1000 * second + (second > 5 ? 3e7 : 0) }),
    30,
  ],
  ["ends and is followed by others", (second) => ({ progress: Math.floor(second / 25) }), undefined],
])("the limit of a load that %s", (_, at, end) => {
  expect(endOf(at)).toBe(end);
});
