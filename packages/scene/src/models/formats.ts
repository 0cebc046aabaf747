import { posix } from "node:path";
import { EXPORT_AGAIN, SceneError } from "../error.js";
import { refuseLfsPointer } from "../text/text.js";
import type { ModelOutline, ModelReader, ModelRequest } from "./model.js";

const gltf = async (): Promise<ModelReader> => (await import("./gltf/gltf.js")).readGltf;

const READERS: Record<string, () => Promise<ModelReader>> = {
  ".glb": gltf,
  ".gltf": gltf,
  ".obj": async () => (await import("./obj/obj.js")).readObj,
  ".ply": async () => (await import("./ply/ply.js")).readPly,
  ".stl": async () => (await import("./stl.js")).readStl,
};

export const MODEL_EXTENSIONS = Object.keys(READERS).join(", ");

const extensionOf = (name: string): string => posix.extname(name).toLowerCase();

export const isModel = (name: string): boolean => extensionOf(name) in READERS;

export async function readModel(request: ModelRequest): Promise<ModelOutline> {
  const { name, assets } = request;
  const [bytes, reader] = await Promise.all([assets.read(name), READERS[extensionOf(name)]()]);
  if (bytes.length === 0) throw new SceneError(`${assets.label(name)} is empty. ${EXPORT_AGAIN}`);
  refuseLfsPointer(bytes, assets.label(name));
  return reader(bytes, request);
}
