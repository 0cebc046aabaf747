import { stat } from "node:fs/promises";
import { estimateMemory, MEMORY_LIMIT } from "@rayfarm/core";
import { localSource, openScene, SceneError, type Frame, type Image, type Scene } from "@rayfarm/scene";
import { pathsOf } from "../batch/shots.js";
import { exitStatusOf, messageOf } from "../errors.js";
import type { JsonFlag } from "../program/flags.js";
import { bytes, count, table } from "../terminal/format.js";
import { print, printJson, say } from "../terminal/print.js";

type Findings = Pick<Scene, "render" | "output" | "fps" | "lastFrame" | "warnings"> &
  Scene["statistics"] & { memoryBytes: number; files: { path: string; bytes: number }[] };

export async function run(inputs: string[], { json }: JsonFlag): Promise<void> {
  const reports = [];
  for (const input of inputs) {
    try {
      const findings = await examine(input);
      reports.push({ input, ok: true, error: null, ...findings });
      for (const warning of findings.warnings) say(`warning: ${warning}`);
      if (!json) print(describe(input, findings));
    } catch (error) {
      reports.push({ input, ok: false, error: messageOf(error) });
      say(`error: ${messageOf(error)}`);
      process.exitCode = exitStatusOf(error);
    }
  }
  if (json) printJson(inputs.length > 1 ? reports : reports[0]);
}

async function examine(input: string): Promise<Findings> {
  const scene = await openScene(localSource(input));
  const frame = await scene.frame(scene.firstFrame);
  const memoryBytes = estimateMemory(frame);
  if (memoryBytes > MEMORY_LIMIT) {
    throw new SceneError(
      `${input} needs about ${bytes(memoryBytes)}, and a scene may have ${bytes(MEMORY_LIMIT)}. ` +
        "Use smaller textures, fewer triangles or instances.",
    );
  }
  // Only decoding finds a texture that is cut short.
  for (const image of imagesOf(frame)) await image.decode();

  const sizeOf = async (path: string): Promise<Findings["files"][number]> => ({ path, bytes: (await stat(path)).size });
  const { render, output, fps, lastFrame, warnings, statistics } = scene;
  const files = await Promise.all(pathsOf(scene).map(sizeOf));
  return { render, output, fps, lastFrame, ...statistics, memoryBytes, files, warnings };
}

/** Searches materials of any type, so that a new one needs nothing here. */
function imagesOf({ instances }: Frame): Image[] {
  const found = new Set<object>(instances.flatMap(({ parts }) => parts.map(({ material }) => material)));
  for (const holder of found) {
    if ("decode" in holder) continue;
    for (const value of Object.values(holder)) if (typeof value === "object" && value) found.add(value as object);
  }
  return [...found].filter((value): value is Image => "decode" in value);
}

function describe(input: string, findings: Findings): string {
  const { render, triangles, uniqueTriangles, lastFrame, files } = findings;
  const unique = uniqueTriangles < triangles ? ` (${count(uniqueTriangles, "unique one")})` : "";
  const rows = [
    ["picture", `${render.width}x${render.height}, ${count(render.samples, "sample")}`],
    ["animation", lastFrame > 1 ? `frames 1-${lastFrame} at ${findings.fps} a second` : "none"],
    ["geometry", `${count(findings.instances, "object")}, ${count(triangles, "triangle")}${unique}`],
    ["shading", `${count(findings.lights, "light")}, ${count(findings.textures, "texture")}`],
    ["memory", `about ${bytes(findings.memoryBytes)}`],
    ...files.map((file, index) => [index === 0 ? "files" : "", `${file.path} (${bytes(file.bytes)})`]),
  ];
  return [`${input}: ok`, ...table(rows)].join("\n  ");
}
