import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CliSandbox } from "../test/cli/sandbox.js";
import { ballScene } from "../test/cli/models.js";
import { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { medianSeconds } from "./commands/timing.js";

const LIBRARY = JSON.stringify(new URL("../dist/index.js", import.meta.url));

/** In seconds. */
const GOALS: Record<string, number> = { "--help": 0.2, status: 0.2, "render scene.json -o a.png": 0.7 };

export default {
  description: "each command and the library on a small scene, from start to exit",
  async run({ quick }) {
    const runs = quick ? 1 : 9;
    const farm = await TestFarm.start();
    const scene = ballScene({ render: { width: 160, height: 90, samples: 4 } });
    const sandbox = new CliSandbox({ "scene.json": scene }, { RAYFARM_URL: farm.url, RAYFARM_TOKEN: farm.token });
    const node = (code: string): Promise<unknown> =>
      promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], { cwd: sandbox.folder });
    try {
      const { id } = await sandbox.json("submit scene.json -o a.png");
      const lines = [
        "--help",
        "init N.yaml",
        "check scene.json",
        "render scene.json -o a.png",
        "render scene.json -o a.exr",
        "turntable scene.json --frames 4 --seed N -o turn/####.png",
        "submit scene.json --seed 1N -o a.png",
        "get JOB -o a.png",
        "status",
        "status JOB",
        "workers",
        "priority JOB 60",
      ];
      const rows: Record<string, { seconds: number; goal?: number }> = {};
      rows["Node alone"] = { seconds: await medianSeconds(runs, () => node("")) };
      for (const line of lines) {
        const attempt = (run: number): Promise<unknown> =>
          sandbox.run(line.replace("JOB", id).replace("N", String(run)));
        rows[line] = { seconds: await medianSeconds(runs, attempt), ...(line in GOALS && { goal: GOALS[line] }) };
      }
      const script = `import { render } from ${LIBRARY}; await (await render("scene.json")).save("a.png");`;
      rows["library: render and save"] = { seconds: await medianSeconds(runs, () => node(script)) };
      console.table(rows);
    } finally {
      await Promise.all([sandbox.close(), farm.stop()]);
    }
  },
} satisfies Benchmark;
