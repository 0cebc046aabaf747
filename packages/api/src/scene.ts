import { fileURLToPath } from "node:url";
import {
  SceneError,
  localSource,
  openScene,
  type Overrides,
  type Scene,
  type SceneDescription,
  type SceneSource,
} from "@rayfarm/scene";

/** A scene in memory, with every default filled in. Rendering it reads no file again. */
export type LoadedScene = Readonly<Omit<Scene, "frame">>;

/** The path or file URL of a scene file or model; what a scene file would hold, with paths from the working folder; or a loaded scene. */
export type SceneInput = string | URL | SceneDescription | LoadedScene;

const origins = new WeakMap<object, { input: string | SceneDescription; overrides: Overrides }>();

/** Reads and checks a scene. Bad input is a `SceneError` that names the file and the place in it. */
export async function loadScene(
  scene: string | URL | SceneDescription,
  overrides: Overrides = {},
): Promise<LoadedScene> {
  const input = pathOrDescription(scene);
  const loaded = await openScene(localSource(input, overrides));
  origins.set(loaded, { input, overrides });
  return loaded;
}

function pathOrDescription(scene: SceneInput): string | SceneDescription {
  if (scene instanceof URL && scene.protocol === "file:") return fileURLToPath(scene);
  if (!scene || scene instanceof URL || ArrayBuffer.isView(scene) || scene instanceof ArrayBuffer) {
    throw new SceneError("A scene should be a path, a file URL, or an object with a scene file's contents.");
  }
  return scene as string | SceneDescription;
}

/** An option that is `undefined` overrides nothing. */
const given = (overrides: Overrides): Overrides =>
  Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));

export function sourceOf(scene: SceneInput, overrides: Overrides): SceneSource {
  const origin = typeof scene === "string" ? undefined : origins.get(scene);
  if (!origin) return localSource(pathOrDescription(scene), overrides);
  return localSource(origin.input, { ...origin.overrides, ...given(overrides) });
}

/** Overrides can change the camera and the lights, so a loaded scene that gets any is read again. */
export async function opened(scene: SceneInput, overrides: Overrides): Promise<Scene> {
  const isReady = typeof scene !== "string" && origins.has(scene) && Object.keys(given(overrides)).length === 0;
  return isReady ? (scene as Scene) : openScene(sourceOf(scene, overrides));
}
