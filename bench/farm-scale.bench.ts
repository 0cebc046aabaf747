import { setTimeout as sleep } from "node:timers/promises";
import { writeScene } from "../test/farm/scenes.js";
import type { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { mebibytes, quantile, report, seconds, withFarm } from "./farm/figures.js";
import { startSimulatedWorkers } from "./farm/simulated-workers.js";
import { usageOf, type Usage } from "./farm/usage.js";

/** 64 x 64 pixels of four floats are 64 KiB. */
const BUCKET_SIDE = 64;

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

export default {
  description: "simulated workers store 64 KiB buckets (about 3 GB of disk). Arguments: workers, milliseconds a bucket",
  run: ({ quick, args: [workers = quick ? "50" : "1000", bucketMs = "900"] }) =>
    withFarm(0, (farm) => measure(farm, Number(workers), Number(bucketMs), quick ? 3 : 30)),
} satisfies Benchmark;
