import {
  localSource,
  openScene,
  type Overrides,
  type Scene,
  type SceneDescription,
  type SceneSource,
} from "@rayfarm/scene";

/** A scene in memory, with every default filled in. Rendering it reads no file again. */
export type LoadedScene = Readonly<Omit<Scene, "frame">>;

/** The path of a scene file or model; what a scene file would hold, with paths from the working folder; or a loaded scene. */
export type SceneInput = string | SceneDescription | LoadedScene;

const origins = new WeakMap<object, { input: string | SceneDescription; overrides: Overrides }>();

/** Reads and checks a scene. Bad input is a `SceneError` that names the file and the place in it. */
export async function loadScene(scene: string | SceneDescription, overrides: Overrides = {}): Promise<LoadedScene> {
  const loaded = await openScene(localSource(scene, overrides));
  origins.set(loaded, { input: scene, overrides });
  return loaded;
}

export function sourceOf(scene: SceneInput, overrides: Overrides): SceneSource {
  const origin = typeof scene === "string" ? undefined : origins.get(scene);
  if (!origin) return localSource(scene as string | SceneDescription, overrides);
  return localSource(origin.input, { ...origin.overrides, ...overrides });
}

/** Overrides can change the camera and the lights, so a loaded scene that gets any is read again. */
export async function opened(scene: SceneInput, overrides: Overrides): Promise<Scene> {
  const isReady = typeof scene !== "string" && origins.has(scene) && Object.keys(overrides).length === 0;
  return isReady ? (scene as Scene) : openScene(sourceOf(scene, overrides));
}
