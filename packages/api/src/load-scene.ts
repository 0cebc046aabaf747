import type { Overrides } from "@rayfarm/scene";
import { loadedScenes, packScene } from "./packed-scene.js";
import { callOnce } from "./process/session.js";
import type { LoadedScene, SceneInput } from "./scene-input.js";

/** Reads and checks a scene. Bad input is a `SceneError` that names the file and the place in it. */
export async function loadScene(
  scene: Exclude<SceneInput, LoadedScene>,
  overrides: Overrides = {},
): Promise<LoadedScene> {
  const { request, blobs } = await packScene(scene, overrides);
  const { result, blobs: files } = await callOnce("load", request, { blobs });
  // The caller may go on to reuse its buffer.
  const origin = { request, blobs: request.input.type === "model" ? [files[0]] : blobs };
  loadedScenes.set(result.summary, { origin, snapshot: result.snapshot, files });
  return result.summary;
}
