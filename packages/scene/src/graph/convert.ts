import { toColor, toVector } from "../description/values.js";
import type { Image, Vector } from "../frame.js";
import type { GraphImage, GraphMaterial, GraphNode, Link, VoxelGrid } from "./graph.js";
import { NODE_TYPES } from "./index.js";
import { isLink, splitLink } from "./links.js";
import type { InputSocket } from "./node-type.js";
import type { GraphEntry, NodeEntry } from "./schema.js";

type OpenImage = (file: string) => Promise<Image>;

export interface VoxelKeys {
  file: string;
  grid: string;
  fit: boolean;
}

export interface GraphFiles {
  image: OpenImage;
  voxels(keys: VoxelKeys): Promise<VoxelGrid>;
}

interface ImageKeys extends Partial<Pick<GraphImage, "colorSpace">>, Pick<GraphImage, "alphaMode"> {
  file?: string;
  tiles?: Record<string, { file: string }>;
}

async function imageOf({ file, tiles = {}, colorSpace, alphaMode }: ImageKeys, open: OpenImage): Promise<GraphImage> {
  const images = new Map<number, Image>();
  if (file !== undefined) images.set(0, await open(file));
  else for (const [number, tile] of Object.entries(tiles)) images.set(Number(number), await open(tile.file));
  const holdsFloats = /\.(exr|hdr)$/i.test(file ?? Object.values(tiles).at(0)?.file ?? "");
  return { tiles: images, colorSpace: colorSpace ?? (holdsFloats ? "linear" : "srgb"), alphaMode };
}

async function propertiesOf(entry: NodeEntry, files: GraphFiles): Promise<GraphNode["properties"]> {
  const properties: Record<string, GraphNode["properties"][string]> = {};
  for (const [key, property] of Object.entries(NODE_TYPES[entry.type].properties ?? {})) {
    if (property.kind === "image") properties[key] = await imageOf(entry as unknown as ImageKeys, files.image);
    else if (property.kind === "voxels") properties[key] = await files.voxels(entry as unknown as VoxelKeys);
    else if (property.kind === "table") properties[key] = property.rows(entry[key] as never, entry as never);
    else properties[key] = entry[key] as string | boolean;
  }
  return properties;
}

/** Numbers the nodes of a checked graph in the order that its outputs reach them, so that their names do not matter. */
export async function convertGraph(graph: GraphEntry, files: GraphFiles): Promise<GraphMaterial> {
  const reached: { entry: NodeEntry; inputs: GraphNode["inputs"] }[] = [];
  const indices = new Map<string, number>();

  const inputOf = (written: unknown, { type, preset }: InputSocket): GraphNode["inputs"][string] => {
    if (isLink(written)) return follow(written);
    if (typeof written === "string") return toColor(written);
    const value = (written ?? preset) as InputSocket["preset"];
    if (value === undefined || typeof value === "string") return undefined;
    return type === "float" ? value : toVector(value satisfies number | Vector);
  };
  const follow = (link: string): Link => {
    const { name, output = "" } = splitLink(graph, link);
    let node = indices.get(name);
    if (node === undefined) {
      const entry = graph.nodes[name];
      const sockets = Object.entries(NODE_TYPES[entry.type].inputs);
      const inputs = Object.fromEntries(sockets.map(([key, socket]) => [key, inputOf(entry[key], socket)]));
      node = reached.push({ entry, inputs }) - 1;
      indices.set(name, node);
    }
    return { node, output };
  };

  const [surface, volume, displacement] = [graph.surface, graph.volume, graph.displacement].map((link) =>
    link === undefined ? undefined : follow(link),
  );
  const nodes: GraphNode[] = [];
  for (const { entry, inputs } of reached)
    nodes.push({ type: entry.type, inputs, properties: await propertiesOf(entry, files) });
  return { ...graph, nodes, surface, volume, displacement };
}
