import { setTimeout as sleep } from "node:timers/promises";
import { writeScene } from "../test/farm/scenes.js";
import type { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, mebibytes, reach, quantile, report, seconds, withFarm } from "./farm/figures.js";
import { startSimulatedWorkers } from "./farm/simulated-workers.js";
import { usageOf, type Usage } from "./farm/usage.js";

/** 64 x 64 pixels of four floats are 64 KiB. */
const BUCKET_SIDE = 64;

const LOAD_MS = 500;

interface Snapshot {
  time: number;
  buckets: number;
  /** For each process. */
  usage: Usage[];
}

async function measure(farm: TestFarm, workers: number, bucketMs: number, spanSeconds: number): Promise<void> {
  const simulation = await startSimulatedWorkers(farm, workers, bucketMs);
  const processes = { coordinator: farm.coordinator, Redis: farm.redis, "simulated workers": simulation };
  const frames = Array.from({ length: 1000 }, (_, index) => index + 1);
  const { id } = await farm.submit(
    await writeScene(farm),
    { width: 3840, height: 2176 },
    { frames, bucket: BUCKET_SIDE },
  );
  const snapshot = async (): Promise<Snapshot> => ({
    buckets: await farm.metric('bucket_seconds_count{kind="trace"}'),
    time: performance.now() / 1000,
    usage: Object.values(processes).map(usageOf),
  });

  await sleep(spanSeconds * 500);
  const snapshots = [await snapshot()];
  const answers: number[] = [];
  for (let third = 1; third <= 3; third++) {
    while (performance.now() / 1000 < snapshots[0].time + (third * spanSeconds) / 3) {
      answers.push(
        1000 * (await seconds(() => farm.client.job(id))),
        1000 * (await seconds(() => farm.client.status())),
      );
      await sleep(100);
    }
    snapshots.push(await snapshot());
  }

  const [first, , , last] = snapshots;
  const span = last.time - first.time;
  const offered = Math.round((1000 * workers) / bucketMs);
  const rate = Math.round((last.buckets - first.buckets) / span);
  report(`${workers} workers offer ${offered} buckets a second; stored`, `${rate} a second`, "1,000");
  const [median, most, worst] = [0.5, 0.99, 1].map((share) => quantile(answers, share).toFixed(0));
  report("status answers in", `median ${median} ms, 99% ${most} ms, worst ${worst} ms`, "100 ms");
  for (const [index, name] of Object.keys(processes).entries()) {
    const cores = (last.usage[index].cpuSeconds - first.usage[index].cpuSeconds) / span;
    const memory = snapshots.map(({ usage }) => mebibytes(usage[index].bytes)).join(", ");
    report(name, `${cores.toFixed(2)} cores; memory ${memory}`);
  }
  report("tasks taken back", String(farm.coordinator.log("Task taken back").length));
  report("workers lost", String(farm.coordinator.log("Worker lost").length));
}

/** Each frame is eight buckets of about a second, after a load of half a second. Loading a frame again is not being busy. */
async function animation(farm: TestFarm, workers: number, frameCount: number): Promise<void> {
  await startSimulatedWorkers(farm, workers, 1000, LOAD_MS);
  const frames = Array.from({ length: frameCount }, (_, index) => index + 1);
  const { id } = await farm.submit(
    await writeScene(farm),
    { width: 256, height: 128 },
    { frames, bucket: BUCKET_SIDE },
  );
  const { workerSeconds, createdAt, endedAt } = await reach(farm, id, isDone);
  const span = (Number(endedAt) - createdAt) / 1000;
  const busy = (workerSeconds + (frameCount * LOAD_MS) / 1000) / (workers * span);
  report(
    `${frameCount} frames keep ${workers} workers busy for`,
    `${(100 * busy).toFixed(1)}% of ${span.toFixed(0)} s`,
    "95%",
  );
  report("frames loaded", String(await farm.metric("frame_loads_total")));
}

export default {
  description:
    "simulated workers store 64 KiB buckets (about 3 GB of disk), then an animation. " +
    'Arguments: workers and milliseconds a bucket, for the first alone; or "animation" for that alone',
  async run({ quick, args }) {
    const [workers = quick ? "50" : "1000", bucketMs = "900"] = args;
    if (workers !== "animation")
      await withFarm(0, (farm) => measure(farm, Number(workers), Number(bucketMs), quick ? 3 : 30));
    if (workers === "animation" || args.length === 0)
      await withFarm(0, (farm) => animation(farm, quick ? 20 : 200, quick ? 40 : 1000));
  },
} satisfies Benchmark;
