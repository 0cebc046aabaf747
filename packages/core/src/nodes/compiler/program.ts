/** A graph, parted into its shape, which decides code, and its numbers, which go into the material's record. */
import { type Float, float, type Int, int, ROW, type Vec3, vec3, WORD } from "@rayfarm/jit";
import type { Color, Vector } from "@rayfarm/scene/frame";
import type { GraphImage, GraphMaterial, GraphNode, Link, VoxelGrid } from "@rayfarm/scene/graph";
import { VertexRow } from "../../geometry/layout.js";
import type { VolumeTraits } from "../../media/volume.js";
import type { Attachment } from "../../shading/attachment.js";
import { type AttributeName, UNDISPLACED } from "../../shading/object-record.js";
import { imageAttachment, type ImageFormat, imageFormatOf } from "../../textures/image-sampler.js";
import { BRICK_STEPS, voxelAttachment } from "../../textures/voxels.js";
import type { NodeTable } from "../node.js";
import { SHADER_NODES, type Value, VALUE_NODES } from "../registry.js";
import type { Correction } from "../shader/lobe-frame.js";
import { simplify } from "./simplify.js";
import { isLink, typeOf } from "./sockets.js";

/** Where an input comes from: a link, words of the record, a constant of the code, or the surface. */
export type Source = Link | { word: number } | { constant: number } | "implicit";

export interface NodeShape {
  type: string;
  inputs: Record<string, Source>;
  choices: Record<string, string | boolean>;
  /** The words that point to its tables. */
  tables: Record<string, number>;
  image?: { format: ImageFormat; word: number };
  voxels?: { channels: number; word: number };
  /** The outputs that links read. */
  wanted: string[];
}

/** All that a graph's code is made from, so graphs whose shapes are equal as JSON can share it. */
export interface GraphShape {
  nodes: NodeShape[];
  surface?: Link;
  displacement?: Link;
  /** Set if the vertices have been displaced as well, so that bump goes by the surface as it was, in this space. */
  undisplaced?: "world" | "object";
  /** Absent if it needs no record of the object. */
  attributes?: AttributeName[];
  traits: Traits;
}

/** What the integrator is told of a graph. */
export interface Traits {
  emission: "none" | "unsampled" | "sampled";
  transparent: "none" | "casts shadows" | "everywhere";
  readsRay: boolean;
  readsTangents: boolean;
  subsurface: boolean;
  correction: Correction;
  /** Whether its closures are a medium's. */
  isVolume: boolean;
}

export interface GraphProgram {
  shape: GraphShape;
  /** The first is left for the number of the shape, where shapes share a variant. */
  words: (number | Attachment)[];
  /** About its mean radiance. */
  emission: Color;
  volumeTraits?: VolumeTraits;
}

/** Its first row holds its length. */
function tableAttachment(rows: Float32Array): Attachment {
  return {
    images: [],
    store(arena) {
      const address = arena.allocate(ROW + rows.byteLength);
      arena.heap.floats[address / WORD] = rows.length / 4;
      arena.heap.floats.set(rows, (address + ROW) / WORD);
      return address;
    },
  };
}

export function tableAt(address: Int): NodeTable {
  const row: NodeTable["row"] = (index) => {
    const { xyz, w } = VertexRow.at(address.add(int(index).mul(ROW)), ROW).read();
    return [xyz.x, xyz.y, xyz.z, w];
  };
  return { length: VertexRow.at(address).get("xyz").x.toInt(), row };
}

/** The weight of each node that gives a shader: the product of the mix factors above it, summed over its uses. */
export function shaderWeights<Node extends { type: string; inputs: Record<string, unknown> }>(
  { nodes, surface }: { nodes: readonly Node[]; surface?: Link },
  factorOf: (index: number) => Float,
): Map<number, Float> {
  const weights = new Map<number, Float>(surface === undefined ? [] : [[surface.node, float(1)]]);
  for (let index = surface?.node ?? -1; index >= 0; index--) {
    const [weight, { type, inputs }] = [weights.get(index), nodes[index]];
    if (weight === undefined || SHADER_NODES[type] !== undefined) continue;
    weights.delete(index);
    const fac = type === "mix-shader" ? factorOf(index) : undefined;
    const shares = [weight.mul(fac?.oneMinus() ?? 1), weight.mul(fac ?? 1)];
    [inputs.shader, inputs.shader001].forEach((input, side) => {
      const link = input as Link | undefined;
      if (isLink(link)) weights.set(link.node, weights.get(link.node)?.add(shares[side]) ?? shares[side]);
    });
  }
  return weights;
}

/** Constants are folded without any code, so the same weights serve here. A linked factor counts as a half. */
function typicalEmission(graph: GraphMaterial): Color {
  const factorOf = (index: number): Float => {
    const { fac } = graph.nodes[index].inputs;
    return float(typeof fac === "number" ? fac : 0.5);
  };
  const sum = [0, 0, 0];
  for (const [index, { constant = 0 }] of shaderWeights(graph, factorOf)) {
    const { type, inputs } = graph.nodes[index];
    SHADER_NODES[type]?.emission?.typical(inputs).forEach((channel, at) => (sum[at] += channel * constant));
  }
  return [sum[0], sum[1], sum[2]];
}

/** A shader's colour or roughness of 1 saves next to no work, and would make another variant to compile. */
const ONLY_ZERO_FOLDS =
  /^(color|baseColor|emissionColor|(emissionS|s)trength|(coatR|sheenR|r)oughness|ior|coatWeight|sheenWeight|specularIorLevel)$/;

function sourceOf(node: GraphNode, name: string, words: GraphProgram["words"]): Source {
  const input = node.inputs[name];
  if (input === undefined || isLink(input)) return input ?? "implicit";
  const numbers: Vector | [number] = typeof input === "number" ? [input] : input;
  const [first, isShader] = [numbers[0], SHADER_NODES[node.type] !== undefined];
  const folds = first === 0 || (first === 1 && !(isShader && ONLY_ZERO_FOLDS.test(name)));
  if (typeOf(node).inputs[name].literal === true || (folds && numbers.every((number) => number === first)))
    return { constant: first };
  return { word: words.push(...numbers) - numbers.length };
}

export function valueOfSource(
  source: { word: number } | { constant: number },
  isFloat: boolean,
  words: readonly Int[],
): Value {
  const part = (index: number): Float =>
    "word" in source ? words[source.word + index].asFloat() : float(source.constant);
  return isFloat ? part(0) : (("word" in source ? vec3(part(0), part(1), part(2)) : vec3(part(0))) satisfies Vec3);
}

function nodeShapeOf(node: GraphNode, words: GraphProgram["words"]): NodeShape {
  const shape: NodeShape = { type: node.type, inputs: {}, choices: {}, tables: {}, wanted: [] };
  for (const name of Object.keys(node.inputs)) shape.inputs[name] = sourceOf(node, name, words);
  for (const [name, value] of Object.entries(node.properties)) {
    if (typeof value !== "object") shape.choices[name] = value;
    else if (value instanceof Float32Array) shape.tables[name] = words.push(tableAttachment(value)) - 1;
    else if ("bricks" in value)
      shape.voxels = { channels: value.channels, word: words.push(voxelAttachment(value)) - 1 };
    else
      shape.image = { format: imageFormatOf(value satisfies GraphImage), word: words.push(imageAttachment(value)) - 1 };
  }
  return shape;
}

function attributesOf(nodes: readonly NodeShape[]): AttributeName[] | undefined {
  const names = nodes.flatMap((node): AttributeName[] => {
    const sockets = typeOf(node).inputs;
    const implicit = Object.keys(sockets).flatMap((name) =>
      node.inputs[name] === "implicit" ? sockets[name].preset : [],
    );
    const own = VALUE_NODES[node.type]?.attributes?.(node.choices, (output) => node.wanted.includes(output)) ?? [];
    return implicit.includes("generated") || implicit.includes("tangent") ? [...own, "vertex generated"] : own;
  });
  return names.length > 0 || nodes.some(({ type }) => VALUE_NODES[type] !== undefined)
    ? [...new Set(names)]
    : undefined;
}

/** Nodes that read the scene, and yet give one value for a whole object. */
const SAME_THROUGHOUT = /^(object-info|particle-info|light-path)$/;

export function programOf(material: GraphMaterial): GraphProgram {
  const graph = simplify(material);
  const { surface, displacement } = graph;
  const isDisplaced = displacement !== undefined && graph.displacementMethod === "both";
  const words: GraphProgram["words"] = [0];
  const nodes = graph.nodes.map((node) => nodeShapeOf(node, words));
  for (const link of [surface, displacement, ...graph.nodes.flatMap(({ inputs }) => Object.values(inputs))]) {
    if (isLink(link) && !nodes[link.node].wanted.includes(link.output)) nodes[link.node].wanted.push(link.output);
  }

  const emission = typicalEmission(graph);
  const any = (holds: (node: GraphNode) => boolean | undefined): boolean =>
    graph.nodes.some((node) => holds(node) === true);
  const isTransparent = any(({ type, inputs, properties }) =>
    SHADER_NODES[type]?.transparent?.isPresent(inputs, properties),
  );
  const traits: Traits = {
    emission: emission.every((channel) => channel === 0) ? "none" : graph.emissionSampling ? "sampled" : "unsampled",
    transparent: !isTransparent ? "none" : graph.transparentShadow ? "everywhere" : "casts shadows",
    readsRay: any(({ type, properties }) => VALUE_NODES[type]?.readsRay ?? SHADER_NODES[type]?.readsRay?.(properties)),
    readsTangents: any(({ type }) => VALUE_NODES[type]?.readsTangents),
    subsurface: any(({ type, inputs, properties }) => SHADER_NODES[type]?.subsurface?.isPresent(inputs, properties)),
    correction: !graph.bumpMapCorrection ? "none" : displacement === undefined ? "all" : "reflections",
    isVolume: material.isVolume === true,
  };
  const volumeTraits = {
    varies: any(
      ({ type, inputs }) =>
        !SAME_THROUGHOUT.test(type) &&
        VALUE_NODES[type] &&
        (VALUE_NODES[type].isPure !== true || Object.values(inputs).includes(undefined)),
    ),
    scatters: any(({ type, inputs }) => SHADER_NODES[type]?.volume?.scatters(inputs)),
    voxels:
      Math.max(
        0,
        ...graph.nodes.flatMap(({ properties }) => (properties.voxels as VoxelGrid | undefined)?.size ?? []),
      ) * BRICK_STEPS,
  };
  return {
    shape: {
      nodes,
      surface,
      displacement,
      undisplaced: !isDisplaced ? undefined : graph.objectSpaceBump === true ? "object" : "world",
      attributes: isDisplaced
        ? [...(attributesOf(nodes) ?? []), ...Object.values(UNDISPLACED)]
        : (attributesOf(nodes) ?? (traits.emission === "sampled" ? [] : undefined)),
      traits,
    },
    words,
    emission,
    volumeTraits,
  };
}
