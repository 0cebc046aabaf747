import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { ImageFormat, DisplayTransform } from "@rayfarm/image";
import { CliSandbox } from "../test/cli/sandbox.js";
import { ballScene } from "../test/cli/models.js";
import type { Benchmark } from "./benchmark.js";
import type { EncodeTask } from "./commands/encode.js";
import { mebibytesOf, medianSeconds } from "./commands/timing.js";

const ENCODE = fileURLToPath(new URL("commands/encode.ts", import.meta.url));
const display: DisplayTransform = { toneMap: "neutral", exposure: 0, transfer: "srgb" };

const FORMATS: Record<string, ImageFormat> = {
  png: { type: "png", depth: 8, display },
  "png, agx": { type: "png", depth: 8, display: { ...display, toneMap: "agx" } },
  "png, 16 bits": { type: "png", depth: 16, display },
  exr: { type: "exr", half: false },
  "exr, half": { type: "exr", half: true },
  "exr, half, passes": { type: "exr", half: true },
};

function encode(sandbox: CliSandbox, name: string, width: number, height: number): object {
  const settings = { width, height, transparent: false, denoise: false, passes: name.includes("passes") };
  const task: EncodeTask = { path: sandbox.path("picture"), settings, format: FORMATS[name] };
  const report = execFileSync(process.execPath, [...process.execArgv, ENCODE, JSON.stringify(task)]).toString();
  const MiB = Number((statSync(task.path).size / 2 ** 20).toFixed(1));
  return { format: name, size: `${width}x${height}`, MiB, ...(JSON.parse(report) as object) };
}

async function encodeVideos(sandbox: CliSandbox, picture: string): Promise<object[]> {
  const line = `render scene.json ${picture} --samples 1 -o frames/####.png`;
  await sandbox.run(line);
  const rows = [];
  for (const format of ["mp4", "mov", "webm", "gif"]) {
    const seconds = await medianSeconds(1, () => sandbox.run(`${line} -o video.${format}`));
    rows.push({ format, picture, MiB: mebibytesOf(sandbox, `video.${format}`), seconds });
  }
  return rows;
}

export default {
  description: "each output format, small, usual and ten times that; a 16K frame's memory; video from kept frames",
  async run({ quick }) {
    const sandbox = new CliSandbox({ "scene.json": ballScene() });
    try {
      const sizes = [
        [256, 256],
        ...(quick
          ? []
          : [
              [1920, 1080],
              [6080, 3420],
            ]),
      ];
      const stills = sizes.flatMap(([w, h]) => Object.keys(FORMATS).map((name) => encode(sandbox, name, w, h)));
      const huge = quick ? [] : ["png", "exr"].map((name) => encode(sandbox, name, 15_360, 8640));
      console.table([...stills, ...huge]);
      if (!quick) console.log("Goal for 16K: a peak under 2,048 MiB for PNG, and under 1,024 MiB for EXR.");

      const videos = await encodeVideos(sandbox, "--size 160x90 --frames 1-4");
      if (!quick) videos.push(...(await encodeVideos(sandbox, "--size 1280x720 --frames 1-48")));
      console.table(videos);
    } finally {
      await sandbox.close();
    }
  },
} satisfies Benchmark;
