import { constants, existsSync, statSync } from "node:fs";
import { copyFile, mkdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "@rayfarm/api/errors";
import { writeAtomically } from "@rayfarm/api/outputs/atomic";
import { inspectScene, localSource, needsBlender } from "@rayfarm/scene";
import { formatFrames, parseFrames } from "@rayfarm/scene/settings";
import { overridesOf } from "../batch/shots.js";
import { openSource } from "../batch/source.js";
import type { SceneFlags } from "../program/flags.js";
import { bytes, count } from "../terminal/format.js";
import { printJson, say } from "../terminal/print.js";

const NAMED_BY_HASH = /^[\da-f]{32}\.\w+$/;

export async function run(
  input: string,
  { output: folder, ...flags }: Omit<SceneFlags, "output"> & { output: string },
): Promise<void> {
  if (!needsBlender(input))
    throw new UsageError(`${input} renders with no Blender as it is. export takes .blend, .fbx, .usd and .abc files.`);
  if ((await stat(folder).catch(() => undefined))?.isDirectory() === false)
    throw new UsageError(`${folder} is a file. -o takes a folder.`);
  const [camera, another] = flags.camera ?? [];
  if (another !== undefined) throw new UsageError("An export has one camera. Export each to a folder of its own.");
  const scene = join(folder, "scene.json");
  const earlier = await filesOfExport(scene);
  const wanted =
    flags.frames === undefined || flags.frames.trim().toLowerCase() === "all" ? "all" : parseFrames(flags.frames);
  const { files, frames, warnings } = await inspectScene(
    await openSource(input, { ...overridesOf(flags), camera }, wanted),
  );
  for (const warning of warnings) say(`warning: ${warning}`);

  await mkdir(folder, { recursive: true });
  const [entry, ...parts] = files as { name: string; path: string }[];
  const copies = [...parts.map(({ name, path }) => [path, join(folder, name)]), [entry.path, scene]];
  let size = 0;
  // The scene file goes last, so that it never names a file that is not there yet.
  for (const [from, to] of copies) {
    const { size: length } = statSync(from);
    const isThere = to !== scene && statSync(to, { throwIfNoEntry: false })?.size === length;
    if (!isThere) await writeAtomically(to, (partial) => copyFile(from, partial, constants.COPYFILE_FICLONE));
    size += length;
  }
  const names = new Set(parts.map(({ name }) => name));
  for (const name of earlier) if (!names.has(name)) await rm(join(folder, name), { force: true });

  if (flags.json) printJson({ input, scene, frames, files: copies.map(([, to]) => to), bytes: size, warnings });
  else
    say(
      `Wrote ${scene} with ${frames.length > 1 ? "frames" : "frame"} ${formatFrames(frames)}: ${count(copies.length, "file")}, ${bytes(size)}`,
    );
}

/** An earlier export is replaced. A scene file that someone wrote is not. */
async function filesOfExport(scene: string): Promise<string[]> {
  if (!existsSync(scene)) return [];
  const outline = await inspectScene(localSource(scene, { allowMissing: true })).catch(() => undefined);
  if (outline?.stillFrame === undefined)
    throw new UsageError(`${scene} is there, and is not a whole export. Remove it, or choose another folder.`);
  return outline.files.map(({ name }) => name).filter((name) => NAMED_BY_HASH.test(name));
}
