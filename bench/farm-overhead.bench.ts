import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "../test/farm/service.js";
import type { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, quantile, reach, report, seconds, withFarm } from "./farm/figures.js";

const SCENE = resolve(import.meta.dirname, "../examples/metals.yaml");

/** Lets the worker's tracers run for a tenth of the time, until the signal. */
async function throttle(worker: Service, signal: AbortSignal): Promise<void> {
  let tracers = worker.children();
  for (let round = 1; !signal.aborted; round++) {
    if (round % 20 === 0) tracers = worker.children();
    worker.signalChildren("SIGSTOP", tracers);
    await sleep(90);
    worker.signalChildren("SIGCONT", tracers);
    await sleep(10);
  }
}

async function compareWithLocal(farm: TestFarm, scene: string, quick: boolean): Promise<void> {
  const time = (command: string[], samples: number, seed: number, output: string): Promise<number> => {
    const flags = ["--size", quick ? "160x90" : "960x540", "--samples", String(samples), "--seed", String(seed)];
    return seconds(() => farm.run(command[0], scene, ...command.slice(1), ...flags, "-o", output));
  };
  const local = ["render", "--threads", "2"];
  const [few, more] = [await time(local, 4, 0, "few.png"), await time(local, 20, 0, "more.png")];
  const samples = quick ? 32 : Math.max(1, Math.round(4 + ((20 - few) * 16) / (more - few)));

  const times = { local: [] as number[], farm: [] as number[], slow: [] as number[] };
  for (let round = 1; round <= (quick ? 1 : 3); round++) {
    times.local.push(await time(local, samples, round, `local-${round}.png`));
    times.farm.push(await time(["submit"], samples, round, `farm-${round}.png`));
    if (!(await farm.read(`local-${round}.png`)).equals(await farm.read(`farm-${round}.png`))) {
      throw new Error("The farm's picture differs from the local one.");
    }
    const slow = await farm.startWorker();
    const done = new AbortController();
    const throttling = throttle(slow, done.signal);
    times.slow.push(await time(["submit"], samples, 100 + round, `slow-${round}.png`).finally(() => done.abort()));
    await throttling;
    await slow.kill("SIGTERM");
  }
  const [here, there, slowed] = Object.values(times).map((values) => quantile(values, 0.5));
  report(`render, two threads, ${samples} samples`, `${here.toFixed(2)} s`);
  report("submit, two one-thread workers", `${there.toFixed(2)} s, ${(there / here).toFixed(3)} times`, "1.05");
  report("with a third, ten times slower", `${slowed.toFixed(2)} s, ${(slowed / there).toFixed(3)} times`, "1.05");
}

/** A rippled sheet, large enough that building its tree again for each frame would show. */
function sheet(side: number): string {
  const lines = [];
  for (let index = 0; index < side * side; index++) {
    const [x, z] = [index % side, Math.floor(index / side)];
    lines.push(`v ${x} ${(side / 10) * Math.sin((9 * x) / side) * Math.cos((7 * z) / side)} ${z}`);
    if (x > 0 && z > 0) lines.push(`f ${index + 1} ${index + 1 - side} ${index - side} ${index}`);
  }
  return lines.join("\n");
}

async function turntable(farm: TestFarm, quick: boolean): Promise<void> {
  const model = await farm.write("sheet.obj", sheet(quick ? 20 : 400));
  const side = quick ? 128 : 512;
  const { id } = await farm.submit(model, { turntable: 36, transparent: true, width: side, height: side, samples: 16 });
  const early = await reach(farm, id, ({ framesDone }) => framesDone >= 2);
  const start = Date.now();
  const late = await reach(farm, id, isDone);
  const tracing = (late.workerSeconds - early.workerSeconds) / 2;
  const outside = 1 - tracing / ((Number(late.endedAt) - start) / 1000);
  report("a turntable's later frames, workers' time outside tracing", `${(100 * outside).toFixed(1)}%`, "5%");
}

export default {
  description:
    "two one-thread workers against a two-thread render; a slow worker; a turntable. " +
    'Argument: a scene, or "turntable" for that alone',
  run: ({ quick, args: [scene = SCENE] }) =>
    withFarm(2, async (farm) => {
      if (scene !== "turntable") await compareWithLocal(farm, resolve(scene), quick);
      await turntable(farm, quick);
    }),
} satisfies Benchmark;
