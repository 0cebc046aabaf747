import {
  localSource,
  sourceFor,
  storedFiles,
  type Files,
  type SceneDescription,
  type SceneSource,
} from "@rayfarm/scene";
import type { SceneRequest, Snapshot } from "../process/messages.js";
import { modelExtensionOf } from "./model-format.js";

/** Where the files of the scene that the host was given come from. */
export async function sourceOf(
  { input, overrides, frames }: SceneRequest,
  blobs: Uint8Array[],
  signal: AbortSignal,
): Promise<SceneSource> {
  if (input.type === "path") return sourceFor(input.path, overrides, { frames, signal });
  if (input.type === "description") {
    return localSource(JSON.parse(Buffer.concat(blobs).toString()) as SceneDescription, overrides);
  }
  // Bytes have no folder and may be a stranger's, so they reach no file but the environment that the caller named.
  const entry = `model${modelExtensionOf(blobs[0])}`;
  const local = localSource({}, overrides);
  const files: Files = {
    find: async (reference) =>
      !reference.guard && reference.name === local.overrides.environment
        ? local.files.find(reference)
        : reference.name === entry,
    read: async (name) => (name === entry ? blobs[0] : local.files.read(name)),
    path: (name) => local.files.path(name),
  };
  return { entry, files, overrides: local.overrides };
}

/** Makes `files` read each file only once. */
export function keepWhatIsRead(files: Files): void {
  const read = files.read.bind(files);
  const kept = new Map<string, Promise<Uint8Array>>();
  files.read = (name) => {
    const bytes = kept.get(name) ?? read(name);
    kept.set(name, bytes);
    return bytes;
  };
}

export function snapshotSource({ entry, names, overrides }: Snapshot, blobs: Uint8Array[]): SceneSource {
  const files = new Map(names.map((name, index) => [name, blobs[index]]));
  return { entry, overrides, files: storedFiles(names, async (name) => files.get(name) as Uint8Array) };
}
