import { prepareFrames } from "./assembly/frames.js";
import { outlineOf, warningsOf } from "./assembly/outline.js";
import { resolveScene } from "./assembly/resolve.js";
import { SharedLoad } from "./assembly/shared-load.js";
import { prepareSnapshots } from "./assembly/snapshots.js";
import { statisticsOf } from "./assembly/statistics.js";
import { needsBlender } from "./blender/formats.js";
import type { ExportOptions } from "./blender/source.js";
import { SceneError } from "./error.js";
import type { SceneSource } from "./files/files.js";
import { localSource } from "./files/local.js";
import { parseCube } from "./lut.js";
import type { Scene, SceneOutline } from "./scene.js";
import type { Overrides } from "./settings.js";

export { boundsOf } from "./assembly/statistics.js";
export { pythonFolder } from "./blender/python.js";
export { needsBlender, SharedLoad, type ExportOptions };
export { contentHash, frameHash } from "./content-hash.js";
export type { SceneDescription } from "./description/schema.js";
export { SceneError } from "./error.js";
export { storedFiles, type Files, type SceneSource } from "./files/files.js";
export { localSource } from "./files/local.js";
export type * from "./frame.js";
export type { Bounds, Scene, SceneOutline, SceneStatistics } from "./scene.js";
export type { OutputSettings, Overrides } from "./settings.js";

/** A file on this machine. One that only Blender reads is exported first, unless the export cache has it. */
export async function sourceFor(
  path: string,
  overrides: Overrides = {},
  options: ExportOptions = {},
): Promise<SceneSource> {
  if (!needsBlender(path)) return localSource(path, overrides);
  return (await import("./blender/source.js")).exportedSource(path, overrides, options);
}

/** Checks a scene and lists its files and settings, without decoding meshes or textures. */
export async function inspectScene(source: SceneSource, shared?: SharedLoad): Promise<SceneOutline> {
  return outlineOf(await resolveScene(source, shared), source);
}

/** Loads a scene. Textures are decoded later, by the tracer. */
export async function openScene(source: SceneSource, shared?: SharedLoad): Promise<Scene> {
  const resolved = await resolveScene(source, shared);
  const outline = outlineOf(resolved, source);
  const lutFile = outline.output.lut?.file;
  const lut = lutFile && parseCube(await resolved.assets.read(lutFile), resolved.assets.label(lutFile));
  const hasSnapshots = resolved.snapshots.size > 0;
  const frameAt = hasSnapshots ? prepareSnapshots(resolved, outline) : await prepareFrames(resolved, outline);
  // A frame is asked for several times in a row, and deforming its meshes again would have their trees built again.
  let latest = { number: outline.firstFrame, frame: await frameAt(outline.firstFrame) };
  const statistics = statisticsOf(latest.frame);
  return {
    ...outline,
    warnings: warningsOf(resolved),
    statistics,
    ...(lut && { lut }),
    async frame(number) {
      if (!Number.isFinite(number)) throw new SceneError(`There is no frame ${number}.`);
      if (latest.number === number) return latest.frame;
      const frame = await frameAt(number);
      latest = { number, frame };
      return frame;
    },
  };
}
