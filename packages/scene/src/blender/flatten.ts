/** Takes groups, reroutes, muted nodes and constants out of a node tree, as Cycles does. */
import { getOrInsert } from "../cache.js";
import { SceneError } from "../error.js";
import { LIMITS } from "../limits.js";
import type { NodeDump, Socket, SocketValue, Tree } from "./dump.js";

/** Where other nodes hide a vector's value, Cycles puts a coordinate or a normal in its place. */
const READS_HIDDEN_VECTOR = new Set(["ShaderNodeMapRange", "ShaderNodeTexWhiteNoise", "ShaderNodeVectorRotate"]);

export interface FlatNode extends Omit<NodeDump, "inputs"> {
  /** With the names of the groups around it. */
  name: string;
  /** By identifier. Absent: left to its default, such as the surface's normal. */
  inputs: Record<string, Source | undefined>;
  /** The inputs that hold text. */
  texts?: Record<string, string>;
}

export interface FlatLink {
  node: FlatNode;
  output: string;
  type: string;
}

export type Constant = number | readonly number[];
export type Source = FlatLink | Constant;

export const isLinked = (source: Source | undefined): source is FlatLink =>
  typeof source === "object" && "node" in source;

/** A node that the tree does not have, of a type with one output. */
export function linkTo(
  type: string,
  inputs: FlatNode["inputs"],
  output: [id: string, type: string],
  properties: FlatNode["properties"] = {},
): FlatLink {
  const node = { type: `ShaderNode${type}`, name: type, properties, inputs, outputs: [] };
  return { node, output: output[0], type: output[1] };
}

const UNKNOWN_TO_CYCLES = new Set([
  "ShaderNodeShaderToRGB",
  "ShaderNodeEeveeSpecular",
  "ShaderNodeSqueeze",
  "NodeUndefined",
]);
const NUMBERS = new Set(["VALUE", "INT", "BOOLEAN"]);

const luminance = ([r, g, b]: readonly number[]): number => 0.2126729 * r + 0.7151522 * g + 0.072175 * b;

/** Only colours have four numbers. */
export function convertConstant(value: Constant, type: string): Constant {
  if (!NUMBERS.has(type)) {
    const [x, y, z = 0] = typeof value === "number" ? [value, value, value] : value;
    return type === "VECTOR" ? [x, y, z] : [x, y, z, 1];
  }
  const number =
    typeof value === "number" ? value : value.length === 4 ? luminance(value) : (value[0] + value[1] + value[2]) / 3;
  return type === "VALUE" ? number : type === "INT" ? Math.trunc(number) : Number(number > 0);
}

/** What a socket of this type makes of a source, even if it only passes it on. */
function convert(source: Source | undefined, type: string): Source | undefined {
  if (source === undefined) return undefined;
  const isShader = isLinked(source) && source.type === "SHADER";
  if (type === "SHADER" && !isShader) {
    return linkTo("Emission", { Color: convert(source, "RGBA"), Strength: 1 }, ["Emission", "SHADER"]);
  }
  return isLinked(source) ? (isShader && type !== "SHADER" ? undefined : source) : convertConstant(source, type);
}

/** The same for a group's socket, whose conversion of a link needs a node to stand for it. */
function passThrough(source: Source | undefined, type: string): Source | undefined {
  const converted = convert(source, type);
  if (!isLinked(converted)) return converted;
  if (NUMBERS.has(type) && !NUMBERS.has(converted.type)) {
    return linkTo("Math", { Value: converted, Value_001: 0 }, ["Value", "VALUE"], { operation: "ADD" });
  }
  if (type !== "VECTOR" || converted.type !== "RGBA") return converted;
  return linkTo("VectorMath", { Vector: converted, Vector_001: [0, 0, 0] }, ["Vector", "VECTOR"], { operation: "ADD" });
}

function constantOf(value: SocketValue): Constant | undefined {
  return value === null || typeof value === "string" ? undefined : typeof value === "boolean" ? Number(value) : value;
}

/** One use of a tree. */
interface Scope {
  tree: Tree;
  prefix: string;
  /** The group node that it is the inside of. */
  outer?: { scope: Scope; node: NodeDump };
  nodes: Map<string, FlatNode>;
  inner: Map<string, Scope>;
}

/**
 * What feeds each input of the tree's output node. `label` names its owner in a message. From Blender 5, a link keeps
 * its type through a group's sockets.
 */
export function flatten(
  tree: Tree,
  groups: Record<string, Tree>,
  label: string,
  keepsTypes = false,
): FlatNode["inputs"] {
  let count = 0;
  const pass = keepsTypes ? convert : passThrough;

  const linked = (scope: Scope, socket: Socket | undefined, depth: number): Source | undefined =>
    socket?.link ? outputOf(scope, ...socket.link, depth + 1) : undefined;
  const own = (socket: Socket, readsHidden = false): Source | undefined => {
    const isImplicit = socket.hide_value && socket.type === "VECTOR" && !readsHidden;
    return socket.type === "SHADER" || isImplicit ? undefined : constantOf(socket.value);
  };
  const across = (scope: Scope, socket: Socket | undefined, depth: number): Source | undefined =>
    socket && (pass(linked(scope, socket, depth), socket.type) ?? own(socket));
  const inputsOf = (scope: Scope, node: NodeDump, depth: number): FlatNode["inputs"] =>
    Object.fromEntries(
      node.inputs.map((socket) => [
        socket.id,
        convert(linked(scope, socket, depth), socket.type) ?? own(socket, READS_HIDDEN_VECTOR.has(node.type)),
      ]),
    );

  function outputOf(scope: Scope, name: string, output: string, depth: number): Source | undefined {
    if (depth > 4 * LIMITS.graphDepth || count > LIMITS.graphNodes) {
      throw new SceneError(`${label} has too many nodes once its groups are opened. Bake it to an image in Blender.`);
    }
    const node = scope.tree.nodes[name];
    const socket = node.outputs.find(({ id }) => id === output);
    const inputNamed = (owner: NodeDump | undefined, wanted: string | undefined): Socket | undefined =>
      owner?.inputs.find(({ id }) => id === wanted);
    if (!socket) return undefined;
    if (UNKNOWN_TO_CYCLES.has(node.type) && !node.bypass) return undefined;
    if (node.type === "NodeReroute") return linked(scope, node.inputs[0], depth);
    if (node.bypass) return pass(linked(scope, inputNamed(node, node.bypass[output]), depth), socket.type);
    if (node.type === "ShaderNodeValue" || node.type === "ShaderNodeRGB") return constantOf(socket.value);
    if (node.type === "NodeGroupInput")
      return scope.outer && across(scope.outer.scope, inputNamed(scope.outer.node, output), depth);
    if (node.group !== undefined) {
      const inside = groups[node.group];
      const inner = getOrInsert(scope.inner, name, () => scopeOf(inside, `${scope.prefix}${name}/`, { scope, node }));
      const exit = Object.values(inside.nodes).find(
        ({ type, properties }) => type === "NodeGroupOutput" && properties.is_active_output,
      );
      return across(inner, inputNamed(exit, output), depth);
    }
    const flat = getOrInsert(scope.nodes, name, () => {
      count++;
      const texts = node.inputs.flatMap(({ id, value }) => (typeof value === "string" ? [[id, value] as const] : []));
      return {
        ...node,
        name: scope.prefix + name,
        inputs: inputsOf(scope, node, depth),
        texts: Object.fromEntries(texts),
      };
    });
    return { node: flat, output, type: socket.type };
  }

  return tree.output === null ? {} : inputsOf(scopeOf(tree, ""), tree.nodes[tree.output], 0);
}

const scopeOf = (tree: Tree, prefix: string, outer?: Scope["outer"]): Scope => ({
  tree,
  prefix,
  outer,
  nodes: new Map(),
  inner: new Map(),
});

/** Every link that a source depends on, itself included. Each node's inputs are followed once. */
export function linksBelow(source: Source | undefined, seen = new Set<FlatNode>()): FlatLink[] {
  if (!isLinked(source)) return [];
  if (seen.has(source.node)) return [source];
  seen.add(source.node);
  return [source, ...Object.values(source.node.inputs).flatMap((input) => linksBelow(input, seen))];
}
