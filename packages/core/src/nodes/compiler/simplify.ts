/** Constant folding, and the pruning of what a graph's numbers switch off. */
import { compileColumns, createMemory, type Float, float, vec3 } from "@rayfarm/jit";
import type { Vector } from "@rayfarm/scene/frame";
import type { GraphMaterial, GraphNode, Link, SocketType } from "@rayfarm/scene/graph";
import { SHADER_NODES, type Value, VALUE_NODES } from "../registry.js";
import { convert, isLink, typeOf } from "./sockets.js";

type Input = GraphNode["inputs"][string];

let memory: WebAssembly.Memory | undefined;
const evaluators = new Map<string, ReturnType<typeof compileColumns>>();

function isConstant({ type, inputs, properties }: GraphNode): boolean {
  return (
    VALUE_NODES[type]?.isPure === true &&
    Object.values(inputs).every((input) => input !== undefined && !isLink(input)) &&
    Object.values(properties).every((property) => typeof property !== "object")
  );
}

/** Runs the node's own code, so that a folded value has the bits that the kernel would have given it. */
function valueOf(node: GraphNode, output: string, wanted: SocketType): number | Vector {
  const { inputs: sockets, outputs } = typeOf(node);
  const names = Object.keys(sockets);
  const numbers = names.flatMap((name) =>
    sockets[name].literal === true ? [] : (node.inputs[name] as number | Vector),
  );
  const literals = names.map((name) => sockets[name].literal === true && node.inputs[name]);
  const key = JSON.stringify([node.type, node.properties, literals, output, wanted]);
  const stage = (...columns: Float[]): Value => {
    const take = (name: string): Value => {
      if (sockets[name].literal === true) return float(node.inputs[name] as number);
      const [x, y, z] = columns.splice(0, sockets[name].type === "float" ? 1 : 3);
      return sockets[name].type === "float" ? x : vec3(x, y, z);
    };
    const inputs = Object.fromEntries(names.map((name) => [name, take(name)]));
    const results = VALUE_NODES[node.type]?.outputs(inputs, node.properties, { wants: (name) => name === output });
    return convert(results?.[output] as Value, outputs[output], wanted);
  };
  const run = evaluators.get(key) ?? compileColumns(stage, numbers.length, (memory ??= createMemory()));
  evaluators.set(key, run);
  const [x, y, z] = run(...numbers.map((number) => [number])).map(([result]) => (Number.isNaN(result) ? 0 : result));
  return wanted === "float" ? x : [x, y, z];
}

/** The same picture from fewer nodes. Equal nodes become one, and any value that feeds a shader socket an emission. */
export function simplify(graph: GraphMaterial): GraphMaterial {
  const folded: GraphNode[] = [];
  /** What takes the place of each original node: another, or for a shader, perhaps nothing. */
  const places: (number | Link | undefined)[] = [];
  const known = new Map<string, number>();
  const identities = new Map<unknown, number>();

  const add = (node: GraphNode): number => {
    const identity = (data: unknown): number | undefined =>
      identities.get(data) ?? identities.set(data, identities.size).get(data);
    const properties = Object.values(node.properties).map((value) =>
      typeof value === "object" ? identity(value) : value,
    );
    const key = JSON.stringify([node.type, node.inputs, properties]);
    const index = known.get(key) ?? folded.push(node) - 1;
    known.set(key, index);
    return index;
  };
  const resolve = (input: Input, wanted: SocketType): Input => {
    if (!isLink(input)) return input;
    const place = places[input.node];
    if (place === undefined) return undefined;
    const link = typeof place === "number" ? { node: place, output: input.output } : place;
    const source = folded[link.node];
    if (wanted === "shader" && typeOf(source).outputs[link.output] !== "shader") {
      return {
        node: add({ type: "emission", inputs: { color: resolve(input, "color"), strength: 1 }, properties: {} }),
        output: "emission",
      };
    }
    return isConstant(source) ? valueOf(source, link.output, wanted) : link;
  };

  for (const { type, inputs: given, properties } of graph.nodes) {
    const inputs: Record<string, Input> = {};
    for (const [name, socket] of Object.entries(typeOf({ type }).inputs))
      inputs[name] = resolve(given[name], socket.type);
    for (const name of SHADER_NODES[type]?.ignores?.(inputs, properties) ?? []) {
      inputs[name] = typeOf({ type }).inputs[name].type === "float" ? 0 : [0, 0, 0];
    }
    const { fac, shader, shader001 } = inputs;
    const isOneSided = type === "mix-shader" && typeof fac === "number" && (fac <= 0 || fac >= 1);
    if (isOneSided) places.push((fac <= 0 ? shader : shader001) as Link | undefined);
    else if (type === "bump" && !isLink(given.height) && inputs.normal !== undefined) {
      // With no height, Cycles hands the normal on as it is, whatever its length.
      const zero = [0, 0, 0] as const;
      const unchanged = { vector: inputs.normal, vector001: zero, vector002: zero, scale: 0 };
      places.push({
        node: add({ type: "vector-math", inputs: unchanged, properties: { operation: "add" } }),
        output: "vector",
      });
    } else places.push(add({ type, inputs, properties }));
  }

  const nodes: GraphNode[] = [];
  const indices = new Map<number, number>();
  const keep = (input: Input): Input => {
    if (!isLink(input)) return input;
    if (!indices.has(input.node)) {
      const node = folded[input.node];
      const inputs = Object.fromEntries(Object.entries(node.inputs).map(([name, value]) => [name, keep(value)]));
      indices.set(input.node, nodes.push({ ...node, inputs }) - 1);
    }
    return { node: indices.get(input.node) as number, output: input.output };
  };
  const bump = graph.displacementMethod === "displacement" ? undefined : graph.displacement;
  const [surface, displacement] = [resolve(graph.surface, "shader"), resolve(bump, "vector")].map(keep);
  // An even displacement tilts nothing.
  return {
    ...graph,
    nodes,
    surface: surface as Link | undefined,
    displacement: isLink(displacement) ? displacement : undefined,
  };
}
