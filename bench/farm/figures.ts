import { hasEnded, type Job } from "@rayfarm/protocol/node";
import { TestFarm } from "../../test/farm/test-farm.js";

export function report(what: string, value: string, goal?: string): void {
  console.log(`${what.padEnd(58)} ${value}${goal ? `   (goal: ${goal})` : ""}`);
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}

export const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;

export async function withFarm(workers: number, work: (farm: TestFarm) => Promise<void>): Promise<void> {
  const farm = await TestFarm.start({ workers });
  await work(farm).finally(() => farm.stop());
}

/** Follows the job's events, which costs the farm less than asking again and again. */
export async function reach(farm: TestFarm, id: string, isWanted: (job: Job) => boolean): Promise<Job> {
  for await (const job of farm.client.follow(id)) {
    if (isWanted(job)) return job;
    if (hasEnded(job.state)) throw new Error(`Job ${id} is ${job.state}: ${job.error}`);
  }
  throw new Error(`Job ${id} has gone.`);
}

export const isDone = (job: Job): boolean => job.state === "done";
