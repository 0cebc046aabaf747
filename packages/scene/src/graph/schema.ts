/** The material `nodes` of a scene file. */
import * as z from "zod/mini";
import { file, optional, preset, real } from "../description/values.js";
import { NODE_TYPES, type NodeTypeName } from "./index.js";
import type { InputSocket, NodeType, Property, SocketType } from "./node-type.js";

/** Inputs and properties by their names. A link is `node` or `node.output`. */
export type NodeEntry = { type: NodeTypeName } & Record<string, unknown>;

const LINK = "a link such as noise.fac";

function nodeSchema(): z.ZodMiniType<NodeEntry, NodeEntry> {
  const link = z.string(`It should be ${LINK}.`);
  const triple = z.tuple([real, real, real], "It should be three numbers.");
  const sockets: Record<SocketType, z.ZodMiniType> = {
    float: z.union([real, link], `It should be a number, or ${LINK}.`),
    vector: z.union([real, triple, link], `It should be [x, y, z], one number for all three, or ${LINK}.`),
    color: z.union([real, triple, link], `It should be [r, g, b], one number, "#rrggbb" in quotes, or ${LINK}.`),
    shader: link,
  };
  const input = ({ type, preset: value }: InputSocket): z.ZodMiniType =>
    optional(
      sockets[type],
      `A ${type}. By default, ${typeof value === "string" ? "the surface's " : ""}${String(value ?? "none")}.`,
    );
  const imageKeys = {
    file: optional(file, "The image. Without it or tiles, the colour is magenta."),
    tiles: optional(
      z.record(z.string().check(z.regex(/^1\d{3}$/)), z.strictObject({ file })),
      "UDIM tiles, by their numbers from 1001.",
    ),
    colorSpace: optional(
      z.enum(["srgb", "linear", "non-color"]),
      "By default, linear for floats and srgb for all else.",
    ),
    alphaMode: preset(
      z.enum(["straight", "premul", "channel-packed", "none"]),
      "straight",
      "What the file's alpha means.",
    ),
  };
  const voxelKeys = {
    file: file.check(z.describe("An OpenVDB file.")),
    grid: preset(z.string(), "", "The grid's name. By default, density or else the first."),
    fit: preset(z.boolean(), true, "Whether a vector from 0 to 1 spans the voxels. If not, it is in the file's units."),
  };
  const keysOf = (key: string, property: Property): [string, z.ZodMiniType][] => {
    if (property.kind === "image") return Object.entries(imageKeys);
    if (property.kind === "voxels") return Object.entries(voxelKeys);
    if (property.kind === "table") return [[key, property.schema()]];
    if (property.kind === "name") return [[key, z._default(z.string(), "")]];
    const [first] = property.values;
    if (typeof first === "boolean") return [[key, z._default(z.boolean(), first)]];
    return [[key, z._default(z.enum(property.values as string[]), first)]];
  };
  const entryOf = ([type, { about, inputs, properties = {} }]: [string, NodeType]): z.ZodMiniObject =>
    z.strictObject({
      type: z.literal(type).check(z.describe(about)),
      ...Object.fromEntries(Object.entries(inputs).map(([key, socket]) => [key, input(socket)])),
      ...Object.fromEntries(Object.entries(properties).flatMap(([key, property]) => keysOf(key, property))),
    });
  const [first, ...rest] = Object.entries(NODE_TYPES).map(entryOf);
  return z.discriminatedUnion("type", [first, ...rest]) as unknown as z.ZodMiniType<NodeEntry, NodeEntry>;
}

export const graphSchema = z.strictObject({
  type: z.literal("nodes"),
  // Lazy, so that scenes without graphs do not wait for a hundred schemas.
  nodes: z
    .record(z.string(), z.lazy(nodeSchema))
    .check(z.describe("By name. An input links to `name` or `name.output`.")),
  surface: optional(z.string(), "The node that shades the surface."),
  volume: optional(z.string(), "The node that fills the inside."),
  displacement: optional(z.string(), "The node whose vector bumps or moves the surface."),
  displacementMethod: optional(
    z.enum(["bump", "displacement", "both"]),
    "bump, the default, only tilts normals. displacement moves vertices, and both adds the detail between them as bump.",
  ),
  objectSpaceBump: optional(z.boolean(), "With both: the object's scale also scales the bump, as in Cycles."),
  emissionSampling: preset(z.boolean(), true, "Whether emission is sampled as a light."),
  transparentShadow: preset(z.boolean(), true, "Whether shadow rays pass where the surface is transparent."),
  bumpMapCorrection: preset(z.boolean(), true, "Softens the terminator and the black rims of tilted normals."),
});

export type GraphEntry = z.output<typeof graphSchema>;
