import { statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { checkMemory, type MemoryFindings } from "@rayfarm/render";
import { openScene, type Scene } from "@rayfarm/scene";
import { parseFrames } from "@rayfarm/scene/settings";
import { overridesOf, pathsOf } from "../batch/shots.js";
import { openSource } from "../batch/source.js";
import { exitStatusOf, messageOf } from "../errors.js";
import type { SceneFlags } from "../program/flags.js";
import { bytes, count, table } from "../terminal/format.js";
import { print, printJson, say } from "../terminal/print.js";

type Findings = Pick<Scene, "render" | "output" | "fps" | "firstFrame" | "lastFrame" | "warnings"> &
  Scene["statistics"] &
  MemoryFindings & { files: { path: string; bytes: number }[] };

/** These take about three seconds to compile. */
const MANY_SHADERS = 500;

export async function run(inputs: string[], flags: SceneFlags): Promise<void> {
  const reports = [];
  for (const input of inputs) {
    try {
      const findings = await examine(input, flags);
      reports.push({ input, ok: true, error: null, ...findings });
      for (const warning of findings.warnings) say(`warning: ${warning}`);
      if (!flags.json) print(describe(input, findings));
    } catch (error) {
      reports.push({ input, ok: false, error: messageOf(error) });
      say(`error: ${messageOf(error)}`);
      process.exitCode = exitStatusOf(error);
    }
  }
  if (flags.json) printJson(inputs.length > 1 ? reports : reports[0]);
}

async function examine(input: string, flags: SceneFlags): Promise<Findings> {
  const listed = flags.frames?.trim().toLowerCase() === "all" ? undefined : flags.frames;
  const wanted = listed === undefined ? undefined : parseFrames(listed);
  const source = await openSource(
    input,
    overridesOf(flags),
    wanted ?? (flags.frames === undefined ? "current" : "all"),
  );
  const scene = await openScene(source);
  const { render, output, fps, firstFrame, lastFrame, warnings, statistics } = scene;
  const frames = wanted ?? (scene.stillFrame === undefined ? undefined : scene.frames);
  const animation = (): number[] =>
    Array.from({ length: lastFrame - firstFrame + 1 }, (_, index) => firstFrame + index);
  const memory = await checkMemory(scene, frames ?? animation(), { label: input, region: flags.region });

  const slowStart =
    memory.shaders > MANY_SHADERS
      ? [
          `${input}: its materials need ${count(memory.shaders, "shader")}, which each machine takes seconds to compile. ` +
            "Materials share one when they differ only in their numbers and images.",
        ]
      : [];

  const sizeOf = async (path: string): Promise<Findings["files"][number]> => ({ path, bytes: (await stat(path)).size });
  const files = await Promise.all(
    pathsOf(scene, source)
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map(sizeOf),
  );
  return {
    render,
    output,
    fps,
    firstFrame,
    lastFrame,
    ...statistics,
    ...memory,
    files,
    warnings: [...warnings, ...slowStart],
  };
}

function describe(input: string, findings: Findings): string {
  const { render, triangles, uniqueTriangles, firstFrame, lastFrame, framesChecked, files } = findings;
  const unique = uniqueTriangles < triangles ? ` (${count(uniqueTriangles, "unique one")})` : "";
  const rows = [
    ["picture", `${render.width}x${render.height}, ${count(render.samples, "sample")}`],
    ["animation", lastFrame > firstFrame ? `frames ${firstFrame}-${lastFrame} at ${findings.fps} a second` : "none"],
    ["geometry", `${count(findings.instances, "object")}, ${count(triangles, "triangle")}${unique}`],
    [
      "shading",
      `${count(findings.lights, "light")}, ${count(findings.textures, "texture")}, ${count(findings.shaders, "shader")}`,
    ],
    [
      "memory",
      `about ${bytes(findings.memoryBytes)}${framesChecked > 1 ? `, the most among ${count(framesChecked, "frame")}` : ""}`,
    ],
    ...files.map((file, index) => [index === 0 ? "files" : "", `${file.path} (${bytes(file.bytes)})`]),
  ];
  return [`${input}: ok`, ...table(rows)].join("\n  ");
}
