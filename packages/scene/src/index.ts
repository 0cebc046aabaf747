import type { SceneSource } from "./files/files.js";
import type { Scene, SceneOutline } from "./scene.js";
import type { Overrides } from "./settings.js";

export { SceneError } from "./error.js";
export { storedFiles, type Files, type SceneSource } from "./files/files.js";
export type * from "./frame.js";
export type { Scene, SceneOutline, SceneStatistics } from "./scene.js";
export type { OutputSettings, Overrides } from "./settings.js";

/** A scene file's contents. */
export type SceneDescription = Record<string, unknown>;

/**
 * A scene on this machine: the path of a scene file or bare model, or a description whose paths start from the working
 * folder. The source's `entry` and `overrides` hold no path of this machine, so they can be sent to a farm.
 */
export function localSource(scene: string | SceneDescription, overrides: Overrides = {}): SceneSource {
  throw new Error(`Not written yet: ${JSON.stringify([scene, overrides])}`);
}

/** Checks a scene and lists its files and settings, without decoding meshes or textures. */
export async function inspectScene(source: SceneSource): Promise<SceneOutline> {
  throw new Error(`Not written yet: ${source.entry}`);
}

/** Loads a scene. Textures are decoded later, by the tracer. */
export async function openScene(source: SceneSource): Promise<Scene> {
  throw new Error(`Not written yet: ${source.entry}`);
}
