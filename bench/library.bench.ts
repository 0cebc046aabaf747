import { execFileSync } from "node:child_process";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Library from "@rayfarm/api";
import { glb, torus } from "../test/cli/models.js";
import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { medianSeconds } from "./commands/timing.js";

const BUNDLE = new URL("../dist/index.js", import.meta.url).href;
const SMALL = { width: 64, height: 64, samples: 1 };

/** Of this process and its children. */
function residentMiB(): number {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const ours = rows
    .map((row) => row.trim().split(/ +/).map(Number))
    .filter((row) => row.slice(0, 2).includes(process.pid));
  return Math.round(ours.reduce((sum, row) => sum + row[2], 0) / 1024);
}

async function longestStallMs(work: () => Promise<unknown>): Promise<number> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  await work();
  await sleep(5);
  delays.disable();
  return Math.round(delays.max / 1e6);
}

export default {
  description: "what the library costs its host: stalls of the event loop, memory over 100 renders, and latency",
  async run({ quick }) {
    const { loadScene, render } = (await import(BUNDLE)) as typeof Library;
    const sandbox = new CliSandbox({
      "small.glb": await glb(torus(2000)),
      "large.glb": await glb(torus(quick ? 20_000 : 2_000_000)),
    });
    const [small, large] = [sandbox.path("small.glb"), sandbox.path("large.glb")];
    try {
      const first = await medianSeconds(1, () => render(small, SMALL));
      console.table({ "a small render, s": { first, later: await medianSeconds(9, () => render(small, SMALL)) } });

      const bytes = sandbox.read("large.glb");
      const objects = Array.from({ length: quick ? 1000 : 100_000 }, (_, x) => ({ type: "sphere", center: [x, 0, 0] }));
      const width = quick ? 256 : 7680;
      let image: Library.RenderedImage;
      const steps = {
        "render a large model": () => render(large, SMALL),
        "render its bytes": () => render(bytes, SMALL),
        "load it, then render": async () => render(await loadScene(large, SMALL)),
        "render a large description": () => render({ objects } as Library.SceneDescription, SMALL),
        "render a large picture": async () => (image = await render({}, { width, height: width / 2, samples: 1 })),
        "encode it as PNG": () => image.png(),
        "save it as EXR": () => image.save(sandbox.path("a.exr")),
        "20 renders at once": () => Promise.all(Array.from({ length: 20 }, () => render(small, SMALL))),
      };
      const memory: Record<string, Record<string, number>> = { small: {}, large: {} };
      for (const [name, path] of Object.entries({ small, large })) {
        for (let count = 1; count <= (quick || name === "large" ? 10 : 100); count++) {
          await render(path, SMALL);
          if ([1, 10, 50, 100].includes(count)) memory[name][`after ${count}`] = residentMiB();
        }
      }
      console.log("MiB resident in the host and its children, by model:");
      console.table(memory);

      const stalls: Record<string, object> = {};
      for (const [name, work] of Object.entries(steps))
        stalls[name] = { "ms (goal: under 50)": await longestStallMs(work) };
      console.log("The longest stall of the host's event loop:");
      console.table(stalls);
    } finally {
      await sandbox.close();
    }
  },
} satisfies Benchmark;
