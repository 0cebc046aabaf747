/** Turns a flattened node tree into a `nodes` material. graph/node-type.ts has the rule by which names carry over. */
import { NODE_TYPES, type NodeType, type NodeTypeName } from "../graph/index.js";
import type { GraphEntry, NodeEntry } from "../graph/schema.js";
import { LIMITS } from "../limits.js";
import { clamp, column, determinant, invert } from "../math/index.js";
import type { MaterialDump, MeshNeeds, SocketValue, Tree, WorldDump } from "./dump.js";
import { convertConstant, flatten, isLinked, linkTo, type FlatNode, type Source } from "./flatten.js";
import type { ImageKeys } from "./images.js";
import { isOlder } from "./session.js";

export interface ShadingContext {
  version: readonly number[];
  groups: Record<string, Tree>;
  /** The film's exposure, by which every source of light is multiplied. */
  gain: number;
  warn(message: string): void;
  /** `owner` is as in `the material "Oak"`. */
  imageOf(node: FlatNode, owner: string): Promise<ImageKeys>;
}

export interface ExportedMaterial {
  entry: GraphEntry;
  needs: MeshNeeds;
  /** The outputs that it reads, as `type.output`. */
  reads: Set<string>;
  /** The custom properties that it reads of an object or its instancer. */
  properties: Set<string>;
  /** For each Principled Volume by its name: the voxel grids that multiply its inputs, where the object has them. */
  gridInputs: Map<string, Record<string, string>>;
}

const wordsOf = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*|\d+[A-Z]?/g) ?? []).map((word) => word.toLowerCase());
const kebab = (name: string): string =>
  /[a-z]/.test(name) ? wordsOf(name).join("-") : name.toLowerCase().replaceAll("_", "-");
const camel = (name: string): string =>
  wordsOf(name)
    .map((word, i) => (i ? word[0].toUpperCase() + word.slice(1) : word))
    .join("");
const limited = (value: number): number => clamp(value, -LIMITS.magnitude, LIMITS.magnitude);

/** The nodes whose effect is not traced yet, or only in part. */
const LEFT_OUT: Record<string, string> = {
  bevel: "The Bevel node does not round edges",
  "ambient-occlusion": "The Ambient Occlusion node does not darken",
};

/** No name of Blender's is empty. */
export const DEFAULT_MATERIAL = "";

/** What Cycles puts on a mesh without a material. */
export function defaultMaterial(version: readonly number[]): ExportedMaterial {
  const material = emptyMaterial();
  material.entry.nodes.surface = { type: isOlder(version, [5, 0]) ? "bsdf-diffuse" : "bsdf-principled" };
  material.entry.surface = "surface";
  return material;
}

/** The same on smoke or a volume object. */
export function defaultVolume(): ExportedMaterial {
  const material = emptyMaterial();
  material.entry.nodes.volume = { type: "volume-principled" };
  material.entry.volume = "volume";
  material.gridInputs.set("volume", { density: "density" });
  return material;
}

const emptyMaterial = (): ExportedMaterial => ({
  entry: { type: "nodes", nodes: {}, emissionSampling: true, transparentShadow: true, bumpMapCorrection: true },
  needs: {
    generated: false,
    default_color: false,
    default_uv: false,
    pointiness: false,
    islands: false,
    instances: false,
    attributes: [],
    tangents: [],
  },
  reads: new Set(),
  properties: new Set(),
  gridInputs: new Map(),
});

export async function exportMaterial(
  name: string,
  dump: MaterialDump,
  context: ShadingContext,
): Promise<ExportedMaterial> {
  const owner = `the material "${name}"`;
  const outputs = dump.tree
    ? flatten(dump.tree, context.groups, `The material "${name}"`, !isOlder(context.version, [5, 0]))
    : { Surface: linkTo("BsdfDiffuse", { Color: dump.diffuse_color }, ["BSDF", "SHADER"]) };
  const writer = new GraphWriter(owner, dump.pass_index, context);
  const { entry } = writer.material;
  entry.volume = await writer.link(outputs.Volume);
  if (outputs.Surface || entry.volume === undefined) {
    entry.surface = await writer.link(outputs.Surface ?? linkTo("Emission", { Strength: 0 }, ["Emission", "SHADER"]));
    entry.surface ??= await writer.link(linkTo("BsdfDiffuse", {}, ["BSDF", "SHADER"]));
  }
  entry.displacement = await writer.link(outputs.Displacement);
  if (entry.displacement !== undefined && dump.displacement_method !== "BUMP") {
    entry.displacementMethod = dump.displacement_method === "BOTH" ? "both" : "displacement";
    if (dump.displacement_method === "BOTH") entry.objectSpaceBump = true;
  }
  entry.emissionSampling = dump.cycles.emission_sampling !== "NONE";
  entry.transparentShadow = dump.use_transparent_shadow;
  entry.bumpMapCorrection = dump.cycles.use_bump_map_correction;
  noteNeeds(writer.material);
  return writer.material;
}

/** The material of a world's volume, if it has one. */
export async function exportFog(
  { name_full: name, tree }: WorldDump,
  context: ShadingContext,
): Promise<ExportedMaterial | undefined> {
  const writer = new GraphWriter(`the world "${name}"`, 0, context);
  const { entry } = writer.material;
  entry.volume = await writer.link(tree ? flatten(tree, context.groups, `The world "${name}"`).Volume : undefined);
  return entry.volume === undefined ? undefined : writer.material;
}

class GraphWriter {
  readonly material = emptyMaterial();
  readonly #names = new Map<FlatNode, string>();

  constructor(
    readonly owner: string,
    readonly passIndex: number,
    readonly context: ShadingContext,
  ) {}

  /** Nothing for a constant, or for a node that is not known. */
  async link(source: Source | undefined): Promise<string | undefined> {
    if (!isLinked(source)) return undefined;
    const { node } = source;
    if (node.type === "ShaderNodeVolumeInfo") {
      const output: [string, string] = source.output === "Color" ? ["Color", "RGBA"] : ["Fac", "VALUE"];
      const keys = { attribute_type: "GEOMETRY", attribute_name: source.output.toLowerCase() };
      return this.link(linkTo("Attribute", {}, output, keys));
    }
    const type = kebab(node.type.replace(/^ShaderNode/, "")) as NodeTypeName;
    const output = camel(source.output);
    if (!Object.hasOwn(NODE_TYPES, type) || !Object.hasOwn(NODE_TYPES[type].outputs, output)) {
      const what = type === ("script" as string) ? "OSL script" : "node";
      this.context.warn(`The ${what} "${node.name}" (${node.type}) of ${this.owner} is left out.`);
      return undefined;
    }
    if (Object.hasOwn(LEFT_OUT, type)) this.context.warn(`${LEFT_OUT[type]} in ${this.owner}.`);
    let name = this.#names.get(node);
    if (name === undefined) {
      // Numbered, since a dot in Blender's own name could be read as the start of an output.
      name = `${node.name.replaceAll(".", "_")} ${this.#names.size + 1}`;
      this.#names.set(node, name);
      this.material.entry.nodes[name] = await this.#entryOf(node, type);
      if (type === "volume-principled") this.material.gridInputs.set(name, gridInputsOf(node));
    }
    this.material.reads.add(`${type}.${output}`);
    return `${name}.${output}`;
  }

  async #entryOf(node: FlatNode, type: NodeTypeName): Promise<NodeEntry> {
    const { inputs, properties = {} }: NodeType = NODE_TYPES[type];
    const entry: NodeEntry = { type };
    const given = {
      ...node.properties,
      ...this.#specialInputs(node, type),
      ...node.inputs,
      ...mappedVector(node, inputs.vector?.preset),
      ...amplified(node, this.context.gain),
    };
    for (const [id, value] of Object.entries(given) as [string, Source | SocketValue | undefined][]) {
      const key = camel(id);
      if (value === undefined || value === null) continue;
      if (Object.hasOwn(inputs, key) && typeof value !== "string") {
        entry[key] = await this.#input(typeof value === "boolean" ? Number(value) : value, inputs[key].type);
      } else if (Object.hasOwn(properties, key)) {
        entry[key] = this.#property(node, id, value, properties[key]);
      }
    }
    if (Object.hasOwn(properties, "image")) Object.assign(entry, await this.context.imageOf(node, this.owner));
    const { phase = "HENYEY_GREENSTEIN" } = node.properties;
    if (phase !== "HENYEY_GREENSTEIN")
      this.context.warn(`The phase function of ${this.owner} is rendered as Henyey-Greenstein.`);
    // Blender 5.2 gave this name to a new method.
    for (const key of ["subsurfaceMethod", "falloff"])
      if (entry[key] === "random-walk" && isOlder(this.context.version, [5, 2])) entry[key] = "random-walk-legacy";
    // Blender hides this socket's number, and takes the strand's own.
    if (type === "bsdf-hair-principled" && typeof entry.random === "number") delete entry.random;
    if (entry.model === "huang") this.context.warn(`Huang's hair model is approximated by Chiang's in ${this.owner}.`);
    return { ...entry, ...tablesOf(node) };
  }

  async #input(source: Source, type: string): Promise<unknown> {
    if (isLinked(source)) return this.link(source);
    const value = convertConstant(source, type === "float" ? "VALUE" : "VECTOR");
    return typeof value === "number" ? limited(value) : value.map(limited);
  }

  #property(
    node: FlatNode,
    id: string,
    value: Source | SocketValue,
    property: NonNullable<NodeType["properties"]>[string],
  ): unknown {
    if (property.kind !== "choice") return property.kind === "name" ? value : undefined;
    const choice = typeof value === "string" ? kebab(value) : Boolean(value);
    if (property.values.includes(choice)) return choice;
    this.context.warn(`The ${id} ${String(choice)} of the node "${node.name}" in ${this.owner} is left out.`);
    return undefined;
  }

  /** What our node takes as a key, and Blender's has elsewhere. */
  #specialInputs(node: FlatNode, type: string): Record<string, SocketValue> {
    const { version } = this.context;
    if (type === "object-info") return { material_index: this.passIndex };
    if (type === "bump") return { filter_width: 1 };
    if (type === "tex-voronoi") return { hash: isOlder(version, [5, 0]) ? "JENKINS" : "PCG" };
    if (type === "normal") return { direction: node.outputs[0].value };
    if (type !== "tex-coord" || !node.object_matrix || determinant(node.object_matrix) === 0) return {};
    const m = invert(node.object_matrix);
    return {
      use_transform: true,
      object_x: m.slice(0, 3),
      object_y: m.slice(4, 7),
      object_z: m.slice(8, 11),
      object_offset: column(m, 3),
    };
  }
}

/** A texture's own mapping, from its sidebar, as nodes before it. */
export function mappedVector({ texture_mapping: mapping, inputs }: FlatNode, implicit: unknown): FlatNode["inputs"] {
  if (!mapping) return {};
  const { translation, rotation, scale, vector_type } = mapping;
  const axes = [mapping.mapping_x, mapping.mapping_y, mapping.mapping_z];
  const isSwizzled = axes.join("") !== "XYZ";
  if (!isSwizzled && [...translation, ...rotation].every((x) => x === 0) && scale.every((x) => x === 1)) return {};
  let vector = inputs.Vector ?? linkTo("TexCoord", {}, [implicit === "uv" ? "UV" : "Generated", "VECTOR"]);
  if (isSwizzled) {
    const parts = linkTo("SeparateXYZ", { Vector: vector }, ["X", "VALUE"]);
    const [X, Y, Z] = axes.map((output) => (output === "NONE" ? 0 : { ...parts, output }));
    vector = linkTo("CombineXYZ", { X, Y, Z }, ["Vector", "VECTOR"]);
  }
  const operands = { Vector: vector, Location: translation, Rotation: rotation, Scale: scale };
  return { Vector: linkTo("Mapping", operands, ["Vector", "VECTOR"], { vector_type }) };
}

function gridInputsOf({ texts = {} }: FlatNode): Record<string, string> {
  const named = Object.entries(texts).filter(([, grid]) => grid !== "");
  return Object.fromEntries(named.map(([id, grid]) => [camel(id.replace(" Attribute", "")), grid]));
}

function amplified({ type, inputs }: FlatNode, gain: number): FlatNode["inputs"] {
  const key = type === "ShaderNodeEmission" ? "Strength" : "Emission Strength";
  const strength = inputs[key];
  if (gain === 1 || strength === undefined) return {};
  if (typeof strength === "number") return { [key]: strength * gain };
  return { [key]: linkTo("Math", { Value: strength, Value_001: gain }, ["Value", "VALUE"], { operation: "MULTIPLY" }) };
}

function tablesOf({ ramp, curves }: FlatNode): object {
  if (ramp) {
    const [interpolation, colorMode, hueInterpolation] = [
      ramp.interpolation,
      ramp.color_mode,
      ramp.hue_interpolation,
    ].map(kebab);
    return { colorRamp: { elements: ramp.elements, interpolation, colorMode, hueInterpolation } };
  }
  if (!curves) return {};
  const points = curves.points.map((curve) => curve.map(([x, y, handle]) => [x, y, kebab(handle)]));
  return { mapping: { curves: points, extend: kebab(curves.extend), clipX: [curves.clip_min_x, curves.clip_max_x] } };
}

export function mergeNeeds(all: MeshNeeds[]): MeshNeeds {
  const merged = emptyMaterial().needs;
  for (const key of ["generated", "default_uv", "default_color", "pointiness", "islands", "instances"] as const)
    merged[key] = all.some((needs) => needs[key]);
  for (const key of ["attributes", "tangents"] as const)
    merged[key] = [...new Set(all.flatMap((needs) => needs[key]))].sort();
  return merged;
}

function noteNeeds({ entry, needs, reads, properties, gridInputs }: ExportedMaterial): void {
  needs.attributes.push(...[...gridInputs.values()].flatMap((grids) => Object.values(grids)));
  needs.generated = reads.has("tex-coord.generated") || reads.has("new-geometry.tangent");
  needs.default_uv = reads.has("tex-coord.uv");
  needs.pointiness = reads.has("new-geometry.pointiness");
  needs.islands = reads.has("new-geometry.randomPerIsland");
  for (const node of Object.values(entry.nodes)) {
    const { inputs }: NodeType = NODE_TYPES[node.type];
    const { uvMap = "", layerName = "", attributeName = "" } = node as Record<string, string | undefined>;
    const isAnisotropic = Boolean(node.anisotropy ?? node.anisotropic);
    for (const [key, { preset }] of Object.entries(inputs)) {
      if (node[key] === undefined && (preset === "generated" || (preset === "tangent" && isAnisotropic)))
        needs.generated = true;
      if (node[key] === undefined && preset === "uv") needs.default_uv = true;
    }
    if (node.fromInstancer) reads.add("instancer");
    if (node.fromInstancer || node.type === "object-info" || node.type === "particle-info") needs.instances = true;
    if (uvMap === "" && ["uv-map", "tangent", "normal-map"].includes(node.type)) needs.default_uv = true;
    else if (node.type === "uv-map") needs.attributes.push(uvMap);
    if (node.type === "vertex-color" && layerName === "") needs.default_color = true;
    else if (node.type === "vertex-color") needs.attributes.push(layerName);
    if (node.type === "attribute" && node.attributeType !== "geometry") properties.add(attributeName);
    else if (node.type === "attribute" && attributeName === "generated") needs.generated = true;
    else if (node.type === "attribute") needs.attributes.push(attributeName);
    if (node.type === "tangent" && node.directionType === "radial") needs.generated = true;
    else if (node.type === "tangent" || node.space === "tangent") needs.tangents.push(uvMap);
  }
}
