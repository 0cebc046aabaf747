import { setTimeout as sleep } from "node:timers/promises";
import { downloadFrame, measure } from "@rayfarm/protocol/node";
import { writeScene } from "../test/farm/scenes.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, mebibytes, reach, report, seconds, withFarm } from "./farm/figures.js";
import { startSimulatedWorkers } from "./farm/simulated-workers.js";

const GOALS = { exr: "1 GiB", png: "2 GiB" } as const;

export default {
  description: "the coordinator's memory while it stitches a 16K frame of noise (about 4 GB of disk)",
  run: ({ quick }) =>
    withFarm(0, async (farm) => {
      const size = quick ? { width: 1536, height: 864 } : { width: 15_360, height: 8640 };
      await startSimulatedWorkers(farm, 8, 1);
      const { id } = await farm.submit(await writeScene(farm), size, { bucket: 128 });
      await reach(farm, id, isDone);

      for (const format of ["exr", "png"] as const) {
        let bytes = 0;
        let peak = 0;
        const download = seconds(async () => {
          ({ bytes } = await downloadFrame(farm.client, { job: id, frame: 1, format }, measure));
        });
        do peak = Math.max(peak, await farm.metric("resident_memory_bytes"));
        while (!(await Promise.race([download, sleep(100)])));
        const what = `${size.width}x${size.height} to ${mebibytes(bytes)} of ${format} in ${(await download).toFixed(1)} s`;
        report(what, `peak ${mebibytes(peak)}`, GOALS[format]);
      }
    }),
} satisfies Benchmark;
