/** Works out a light's nodes, as far as they give one colour and a falloff. */
import type { Falloff } from "../frame.js";
import { blackbodyColor, clamp } from "../math/index.js";
import type { LightDump, NodeDump, Socket, Tree } from "./dump.js";
import { convertConstant, flatten, isLinked, type FlatLink, type Source } from "./flatten.js";
import { isOlder } from "./session.js";
import { exportMaterial, type ExportedMaterial, type ShadingContext } from "./materials.js";

/** A socket's value, as three numbers, which a Light Falloff node may make depend on distance. */
export interface Emission {
  color: readonly number[];
  falloff?: Falloff;
  smooth?: number;
}

const grey = (value: number): Emission => ({ color: [value, value, value] });

const FALLOFFS: Record<string, Falloff> = { Quadratic: "inverse-square", Linear: "inverse", Constant: "none" };

type Operation = (a: number, b: number) => number;
const add: Operation = (a, b) => a + b;
const multiply: Operation = (a, b) => a * b;
const OPERATIONS: Record<string, Operation | undefined> = {
  ADD: add,
  SUBTRACT: (a, b) => a - b,
  MULTIPLY: multiply,
  DIVIDE: (a, b) => (b === 0 ? 0 : a / b),
  MIX: (_, b) => b,
};

const combine = (a: Emission, b: Emission, operation: Operation): Emission => ({
  ...a,
  ...b,
  color: a.color.map((value, i) => operation(value, b.color[i])),
});

/** A node that is not known counts as 1, and is named in a warning. */
export function emissionOf(
  { tree }: LightDump,
  name: string,
  context: Pick<ShadingContext, "groups" | "warn">,
): Emission {
  if (!tree) return grey(1);
  const known = new Map<FlatLink, Emission>();

  const valueOf = (source: Source | undefined): Emission => {
    if (!isLinked(source)) return { color: convertConstant(source ?? 0, "VECTOR") as number[] };
    const value = known.get(source) ?? outputOf(source);
    known.set(source, value);
    return value;
  };
  const numberOf = (source: Source | undefined): Emission => {
    const value = valueOf(source);
    const isColor = isLinked(source) && source.type === "RGBA";
    return isColor ? { ...value, ...grey(convertConstant([...value.color, 1], "VALUE") as number) } : value;
  };
  const blend = (a: Emission, b: Emission, factor: Source | undefined): Emission => {
    const share = clamp(numberOf(factor).color[0], 0, 1);
    return combine(a, b, (x, y) => x + (y - x) * share);
  };

  const outputOf = ({ node: { type, name: label, inputs, properties }, output }: FlatLink): Emission => {
    const operation = OPERATIONS[String(properties.operation ?? properties.blend_type)];
    if (type === "ShaderNodeEmission") return combine(valueOf(inputs.Color), numberOf(inputs.Strength), multiply);
    if (type === "ShaderNodeAddShader") return combine(valueOf(inputs.Shader), valueOf(inputs.Shader_001), add);
    if (type === "ShaderNodeMixShader") return blend(valueOf(inputs.Shader), valueOf(inputs.Shader_001), inputs.Fac);
    if (type === "ShaderNodeBlackbody") return { color: blackbodyColor(numberOf(inputs.Temperature).color[0]) };
    if (type === "ShaderNodeLightFalloff") {
      const smooth = Math.max(numberOf(inputs.Smooth).color[0], 0);
      return { ...numberOf(inputs.Strength), falloff: FALLOFFS[output], smooth };
    }
    if (type === "ShaderNodeMath" && operation) {
      const value = combine(numberOf(inputs.Value), numberOf(inputs.Value_001), operation);
      return properties.use_clamp ? { ...value, ...grey(clamp(value.color[0], 0, 1)) } : value;
    }
    if (type === "ShaderNodeMix" && properties.data_type === "RGBA" && operation) {
      const base = valueOf(inputs.A_Color);
      return blend(base, combine(base, valueOf(inputs.B_Color), operation), inputs.Factor_Float);
    }
    context.warn(`The node "${label}" of the light "${name}" is left out: the light shines evenly.`);
    return type === "ShaderNodeTexIES" ? numberOf(inputs.Strength) : grey(1);
  };
  return valueOf(flatten(tree, context.groups, `The light "${name}"`).Surface);
}

const sourceOf = (type: string, id: string): NodeDump => ({
  type,
  properties: {},
  inputs: [],
  outputs: [{ id, name: id, type: "VECTOR", value: null }],
});

/** On a light, Parametric is its UV. Before Blender 4.5 a light was no object, so Object is the world's position. */
function withLightCoordinates({ output, nodes }: Tree, hasObjectSpace: boolean): Tree {
  const relink = (input: Socket): Socket => {
    if (!input.link) return input;
    const [{ type, object_matrix }, id] = [nodes[input.link[0]], input.link[1]];
    if (type === "ShaderNodeNewGeometry" && id === "Parametric") return { ...input, link: ["\nuv", "UV"] };
    const isOwnSpace = type === "ShaderNodeTexCoord" && id === "Object" && !object_matrix;
    return isOwnSpace && !hasObjectSpace ? { ...input, link: ["\nposition", "Position"] } : input;
  };
  const relinked = Object.entries(nodes).map(([name, node]): [string, NodeDump] => [
    name,
    { ...node, inputs: node.inputs.map(relink) },
  ]);
  const added = {
    "\nuv": sourceOf("ShaderNodeTexCoord", "UV"),
    "\nposition": sourceOf("ShaderNodeNewGeometry", "Position"),
  };
  return { output, nodes: { ...Object.fromEntries(relinked), ...added } };
}

/** The material of a spot or area light whose nodes give more than one colour. */
export async function patternOf(
  light: LightDump,
  name: string,
  context: ShadingContext,
): Promise<ExportedMaterial | undefined> {
  if (!light.tree || (light.type !== "SPOT" && light.type !== "AREA")) return undefined;
  let varies = false;
  emissionOf(light, name, { groups: context.groups, warn: () => (varies = true) });
  const types = Object.values(light.tree.nodes).map(({ type }) => type);
  if (!varies || types.includes("ShaderNodeTexIES")) return undefined;
  const cycles = { emission_sampling: "AUTO", use_bump_map_correction: true };
  const plain = {
    diffuse_color: [1, 1, 1, 1],
    metallic: 0,
    roughness: 0,
    specular_intensity: 0,
    pass_index: 0,
  } as const;
  const dump = {
    ...plain,
    displacement_method: "BUMP",
    use_transparent_shadow: true,
    cycles,
    tree: withLightCoordinates(light.tree, !isOlder(context.version, [4, 5])),
  } as const;
  return exportMaterial(name, dump, context);
}
