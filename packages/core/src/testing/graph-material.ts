import { openScene, storedFiles } from "@rayfarm/scene";
import type { Material } from "@rayfarm/scene/frame";

/** A `nodes` material as a scene file gives it, beside which these `files` lie. */
export async function graphMaterial(
  nodes: object,
  outputs: object = { surface: "out" },
  files: Record<string, Uint8Array> = {},
): Promise<Material> {
  const description = { objects: [{ type: "sphere", material: { type: "nodes", nodes, ...outputs } }] };
  const all: Record<string, Uint8Array> = { ...files, "a.json": Buffer.from(JSON.stringify(description)) };
  const stored = storedFiles(Object.keys(all), (name) => Promise.resolve(all[name]));
  const scene = await openScene({ entry: "a.json", files: stored, overrides: {} });
  return (await scene.frame(1)).instances[0].parts[0].material;
}
