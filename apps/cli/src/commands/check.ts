import { statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { isCatalogue, listViews, viewSources, type ViewChoice } from "@rayfarm/api/views";
import { checkMemory, type MemoryFindings } from "@rayfarm/render";
import {
  boundsOf,
  inspectScene,
  openScene,
  SharedLoad,
  type Bounds,
  type Scene,
  type SceneSource,
} from "@rayfarm/scene";
import { parseFrames } from "@rayfarm/scene/settings";
import { labelOf, overridesOf, pathsOf, viewListsOf } from "../batch/shots.js";
import { openSource } from "../batch/source.js";
import { exitStatusOf, messageOf } from "../errors.js";
import type { SceneFlags } from "../program/flags.js";
import { bytes, count, oneLine, table } from "../terminal/format.js";
import { print, printJson, say } from "../terminal/print.js";

type Findings = Pick<
  Scene,
  "render" | "output" | "fps" | "firstFrame" | "lastFrame" | "cameras" | "variants" | "clips" | "warnings"
> &
  Scene["statistics"] &
  MemoryFindings & { bounds: Bounds | null; files: { path: string; bytes: number }[] };

/** These take about three seconds to compile. */
const MANY_SHADERS = 500;

export async function run(inputs: string[], flags: SceneFlags): Promise<void> {
  const lists = viewListsOf(flags);
  const isAll = flags.frames?.trim().toLowerCase() === "all";
  const listed = flags.frames === undefined || isAll ? undefined : parseFrames(flags.frames);
  const shared = new SharedLoad();
  const reports: object[] = [];
  for (const input of inputs) {
    const fail = (error: unknown, choice?: ViewChoice): [] => {
      reports.push({ input, ...choice, ok: false, error: messageOf(error) });
      say(`error: ${messageOf(error)}`);
      process.exitCode = exitStatusOf(error);
      return [];
    };
    const sourceOf = viewSources((choice) =>
      openSource(input, { ...overridesOf(flags), ...choice }, listed ?? (isAll ? "all" : "current")),
    );
    const choices = listViews(lists, async (choice) => inspectScene(await sourceOf(choice), shared));
    for (const choice of await choices.catch(fail)) {
      try {
        const source = await sourceOf(choice);
        const findings = await examine(input, source, await openScene(source, shared), listed, flags);
        reports.push({ input, ...choice, ok: true, error: null, ...findings });
        for (const warning of findings.warnings) say(`warning: ${warning}`);
        if (!flags.json) print(describe(labelOf(input, choice), findings));
      } catch (error) {
        fail(error, choice);
      }
    }
  }
  if (flags.json) printJson(inputs.length > 1 || isCatalogue(lists) ? reports : reports[0]);
}

async function examine(
  input: string,
  source: SceneSource,
  scene: Scene,
  wanted: number[] | undefined,
  flags: SceneFlags,
): Promise<Findings> {
  const bounds = boundsOf(await scene.frame(scene.firstFrame));
  const { render, output, fps, firstFrame, lastFrame, cameras, variants, clips, warnings, statistics } = scene;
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
    bounds,
    cameras,
    variants,
    clips,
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
    ...(findings.bounds ? [["bounds", describeBounds(findings.bounds)]] : []),
    ...(["cameras", "variants", "clips"] as const)
      .filter((key) => findings[key].length > 0)
      .map((key) => [key, oneLine(findings[key].join(", "))]),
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

function describeBounds({ min, max, size }: Bounds): string {
  // Four digits of the longest side, however far from the origin it lies.
  const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(Math.max(...size) || 1)), 0), 20);
  const rounded = (vector: readonly number[]): number[] => vector.map((value) => Number(value.toFixed(decimals)));
  return `${rounded(size).join(" x ")}, from [${rounded(min).join(", ")}] to [${rounded(max).join(", ")}]`;
}
