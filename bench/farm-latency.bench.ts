import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { writeScene } from "../test/farm/scenes.js";
import { until } from "../test/farm/service.js";
import type { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, mebibytes, quantile, reach, report, seconds, withFarm } from "./farm/figures.js";

const HUGE = { width: 4096, height: 4096, samples: 256 };

const spread = (times: number[]): string =>
  `median ${quantile(times, 0.5).toFixed(3)} s, worst ${Math.max(...times).toFixed(3)} s`;

async function tinyJobs(farm: TestFarm, scene: string, seeds: number[]): Promise<number[]> {
  const times = [];
  for (const seed of seeds) {
    const time = await seconds(async () => {
      const { id } = await farm.submit(scene, { width: 64, height: 64, seed });
      await reach(farm, id, isDone);
      await farm.result(id, { format: "png" });
    });
    times.push(time);
    await sleep(200);
  }
  return times;
}

async function longList(farm: TestFarm, scene: string): Promise<void> {
  const memory = async (): Promise<number> =>
    Number(/used_memory:(\d+)/.exec(String(await farm.redisCommand("info", "memory")))?.[1]);
  const before = await memory();
  let id = "";
  const frames = Array.from({ length: 10_000 }, (_, index) => index + 1);
  const time = await seconds(async () => ({ id } = await farm.submit(scene, {}, { frames })));
  await reach(farm, id, ({ framesDone }) => framesDone >= 20);
  report("a job of 10,000 frames is accepted", `${time.toFixed(3)} s`, "1 s");
  report("Redis, before and 20 frames in", `${mebibytes(before)}, ${mebibytes(await memory())}`);
  await farm.client.remove(id);
}

/** From the moment that w1 is in a bucket of minutes, to the moment that the coordinator takes that back. */
async function takeBack(farm: TestFarm, scene: string, signal: NodeJS.Signals): Promise<number> {
  const { id } = await farm.submit(scene, { ...HUGE, samples: 100_000 }, { bucket: 256 });
  await until("a bucket", async () => (await farm.worker("w1"))?.task?.kind === "trace");
  const taken = (): number => farm.coordinator.log("Task taken back").length;
  const before = taken();
  farm.workers.get("w1")?.signal(signal);
  const time = await seconds(() => until("the bucket", () => taken() > before));
  await farm.client.remove(id);
  await farm.workers.get("w1")?.kill();
  await farm.startWorker({ name: "w1" });
  return time;
}

/** From the kill of w1 to the start of its bucket on w2, which has buckets of its own meanwhile. */
async function takeOver(farm: TestFarm, scene: string): Promise<number> {
  const { id } = await farm.submit(scene, { ...HUGE, seed: 1 });
  await reach(farm, id, ({ workerSeconds }) => workerSeconds > 8);
  const { rect } = await until("a fresh bucket", async () => {
    const task = (await farm.worker("w1"))?.task;
    return task?.kind === "trace" && Date.now() - task.since < 300 && task;
  });
  farm.workers.get("w1")?.signal("SIGKILL");
  const time = await seconds(() =>
    until("the bucket", async () => isDeepStrictEqual((await farm.worker("w2"))?.task?.rect, rect)),
  );
  await farm.client.remove(id);
  await farm.startWorker({ name: "w1" });
  return time;
}

async function cancel(farm: TestFarm, scene: string): Promise<number> {
  const { id } = await farm.submit(scene, { ...HUGE, samples: 100_000 }, { bucket: 256 });
  await until("a bucket", async () => (await farm.worker("w1"))?.task?.kind === "trace");
  await sleep(1000);
  const pids = [...farm.workers.values()].flatMap((worker) => worker.children()).join();
  const isRunning = (): boolean => spawnSync("ps", ["-o", "stat=", "-p", pids]).stdout.includes("R");
  return seconds(async () => {
    await farm.client.act(id, "cancel");
    await until("the tracers to rest", () => !isRunning());
  });
}

export default {
  description: "how soon a farm with its default timings answers, starts a small job, cancels, and mends a loss",
  run: ({ quick }) =>
    withFarm(2, async (farm) => {
      const scene = await writeScene(farm);
      const seeds = (first: number): number[] => Array.from({ length: quick ? 2 : 10 }, (_, index) => first + index);
      await tinyJobs(farm, scene, [0]);
      report("a tiny job, from submission to its PNG", spread(await tinyJobs(farm, scene, seeds(1))), "0.5 s");

      const huge = await farm.submit(scene, HUGE);
      await reach(farm, huge.id, ({ workerSeconds }) => workerSeconds > (quick ? 1 : 6));
      report("the same behind a huge job", spread(await tinyJobs(farm, scene, seeds(100))), "about a bucket, 1 s");
      await farm.client.remove(huge.id);

      await longList(farm, scene);
      report("cancel, until no tracer runs", `${(await cancel(farm, scene)).toFixed(3)} s`, "1 s");
      report("a killed worker's bucket runs on a busy one", `${(await takeOver(farm, scene)).toFixed(3)} s`, "5 s");
      for (const [signal, goal] of [
        ["SIGTERM", "at once"],
        ["SIGKILL", "a lease, 3 s"],
        ["SIGSTOP", "a lease, 3 s"],
      ] as const) {
        const time = await takeBack(farm, scene, signal);
        report(`a bucket is taken back after ${signal}`, `${time.toFixed(3)} s`, goal);
      }
    }),
} satisfies Benchmark;
