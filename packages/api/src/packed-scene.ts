import { fileURLToPath } from "node:url";
import { isAnyArrayBuffer } from "node:util/types";
import type { Overrides } from "@rayfarm/scene";
import { SceneError } from "@rayfarm/scene/error";
import { jsonChunks } from "./json-chunks.js";
import { bytesOf } from "./process/channel.js";
import type { ListedFrames, RequestOf, SceneRequest, Snapshot } from "./process/messages.js";
import type { Session } from "./process/session.js";
import type { SceneInput } from "./scene-input.js";

interface PackedScene {
  request: SceneRequest;
  blobs: Uint8Array[];
}

/** The host keeps the files' bytes, so that a loaded scene depends on no process. */
export const loadedScenes = new WeakMap<object, { origin: PackedScene; snapshot: Snapshot; files: Uint8Array[] }>();

/** An option that is `undefined` overrides nothing. A function cannot be sent; it goes as an object, to be refused by name. */
function given(overrides: object): Overrides {
  const entries = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [key, typeof value === "function" ? {} : value]));
}

/** A scene in the form in which it goes to the render process. */
export async function packScene(scene: SceneInput, overrides: Overrides): Promise<PackedScene> {
  const packed = (input: SceneRequest["input"], blobs: Uint8Array[] = [], earlier: Overrides = {}): PackedScene => ({
    request: { input, overrides: { ...earlier, ...given(overrides) } },
    blobs,
  });
  if (scene instanceof URL && scene.protocol === "file:") return packed({ type: "path", path: fileURLToPath(scene) });
  if (scene && typeof scene === "string") return packed({ type: "path", path: scene });
  if (!scene || typeof scene !== "object" || scene instanceof URL) {
    throw new SceneError(
      "A scene should be a path, a file URL, a model's bytes, or an object with a scene file's contents.",
    );
  }
  if (ArrayBuffer.isView(scene) || isAnyArrayBuffer(scene)) return packed({ type: "model" }, [bytesOf(scene)]);
  const origin = loadedScenes.get(scene)?.origin;
  if (origin) return packed(origin.request.input, origin.blobs, origin.request.overrides);
  return packed({ type: "description" }, await jsonChunks(scene));
}

/** Gives the session its scene, and answers with the frames that the scene lists. */
export async function openIn(
  session: Session,
  scene: SceneInput,
  { overrides, frames, threads }: Omit<RequestOf<"open">, "input">,
): Promise<ListedFrames> {
  const loaded = loadedScenes.get(scene as object);
  const exported = loaded && loaded.snapshot.exportedFrames;
  const lacksFrames =
    exported &&
    (frames === "all" || (typeof frames === "object" && !frames.every((frame) => exported.includes(frame))));
  const changes = given(overrides);
  if (loaded && ["view", "camera", "variant"].some((key) => key in changes) && changes.environment === undefined) {
    const { result } = await session.call("reopen", { id: loaded.snapshot.id, threads, overrides: changes });
    if (result) return result;
  }
  // Other overrides can change the camera and the lights, so a loaded scene that gets any is read again.
  if (!loaded || lacksFrames || Object.keys(changes).length > 0) {
    // As on the command line, naming no frames means a still. A loaded scene may be asked for any frame later.
    const still = overrides.still ?? ((!loaded && typeof frames === "string") || undefined);
    const { request, blobs } = await packScene(scene, { ...overrides, still });
    return (await session.call("open", { ...request, frames, threads }, { blobs })).result;
  }
  const { snapshot, files } = loaded;
  const { result } = await session.call("reopen", { id: snapshot.id, threads });
  return result ?? (await session.call("openSnapshot", { snapshot }, { blobs: files })).result;
}
