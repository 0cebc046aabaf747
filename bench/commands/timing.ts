import type { CliSandbox } from "../../test/cli/sandbox.js";

/** The median wall time of `work`, in seconds, to the millisecond. */
export async function medianSeconds(runs: number, work: (run: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[runs >> 1]) / 1000;
}

export function mebibytesOf(sandbox: CliSandbox, file: string): number {
  return Number((sandbox.read(file).length / 2 ** 20).toFixed(2));
}
