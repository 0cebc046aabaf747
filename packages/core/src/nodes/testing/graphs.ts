import type { Image } from "@rayfarm/scene/frame";
import type { GraphMaterial } from "@rayfarm/scene/graph";
import { convertGraph } from "../../../../scene/src/graph/convert.js";
import { graphSchema } from "../../../../scene/src/graph/schema.js";

/** As in a scene file. */
export type Nodes = Record<string, { type: string } & Record<string, unknown>>;

/** The surface is the node `out`. */
export function graphOf(nodes: Nodes, settings = {}, images: Record<string, Image> = {}): Promise<GraphMaterial> {
  const entry = graphSchema.parse({ type: "nodes", nodes, surface: "out", ...settings });
  return convertGraph(entry, {
    image: (file) => Promise.resolve(images[file]),
    voxels: () => Promise.reject(new Error("There are no voxels.")),
  });
}
