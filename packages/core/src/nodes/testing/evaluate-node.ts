import * as jit from "@rayfarm/jit";
import { type Choice, NODE_TYPES } from "@rayfarm/scene/graph";
import { converters } from "../converter/index.js";
import type { NodeContext, NodeTable } from "../node.js";
import { textures } from "../texture/index.js";
import type { NodeCase } from "./node-case.js";

type Values = Record<string, jit.Float | jit.Vec3>;
type Definition = (inputs: Values, properties: object, context: NodeContext) => Values;

/** The nodes that depend on nothing but their inputs. */
export const PURE_NODES = { ...converters, ...textures } as unknown as Record<string, Definition>;

const memory = jit.createMemory();

const tableOf = (rows: Float32Array): NodeTable => ({
  length: jit.int(rows.length / 4),
  row: (index) => jit.lookUpRow(rows, jit.int(index).shl(2).spread()),
});

/** These outputs of a node whose other inputs are as its entry gives them. */
export function stageNode(node: NodeCase["node"], varying: Values, outputs: string[]): (jit.Float | jit.Vec3)[] {
  const type = NODE_TYPES[node.type];
  const fixed = Object.entries(type.inputs).map(([key, { type: socket, preset }]) => {
    const value = (node[key] ?? (typeof preset === "string" ? 0 : preset)) as number;
    return [key, socket === "float" ? jit.float(value) : jit.vec3(value)];
  });
  const properties = Object.entries(type.properties ?? {}).map(([key, property]) => [
    key,
    property.kind === "table"
      ? tableOf(property.rows(property.schema().parse(node[key]) as never, node as never))
      : (node[key] ?? (property as Choice).values[0]),
  ]);
  const results = PURE_NODES[node.type]({ ...Object.fromEntries(fixed), ...varying }, Object.fromEntries(properties), {
    wants: (output) => outputs.includes(output),
  });
  return outputs.map((output) => results[output]);
}

/** Gives a function from a case's varying inputs to the numbers of these outputs, probe by probe. */
export function compileNode({ node, inputs }: NodeCase, outputs: string[]) {
  const type = NODE_TYPES[node.type];
  const widthOf = (socket: string) => (socket === "float" ? 1 : 3);
  const arity = Object.keys(inputs).reduce((sum, key) => sum + widthOf(type.inputs[key].type), 0);
  const stage = (...columns: jit.Float[]) => {
    const varying = Object.keys(inputs).map((key) => {
      const [x, y, z] = columns.splice(0, widthOf(type.inputs[key].type));
      return [key, type.inputs[key].type === "float" ? x : jit.vec3(x, y, z)];
    });
    return stageNode(node, Object.fromEntries(varying), outputs);
  };
  const run = jit.compileColumns(stage, arity, memory);

  return (given: NodeCase["inputs"], count: number): Record<string, number[]> => {
    const columns = Object.values(given).flatMap((values) =>
      [values[0]].flat().map((_, axis) => values.map((value) => [value].flat()[axis])),
    );
    const results = run(...columns);
    const numbersOf = (own: Float32Array[]) =>
      Array.from({ length: count }, (_, probe) => own.map((column) => column[probe % column.length])).flat();
    return Object.fromEntries(
      outputs.map((output) => [output, numbersOf(results.splice(0, widthOf(type.outputs[output])))]),
    );
  };
}
