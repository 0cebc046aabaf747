import { type Choice, NODE_TYPES, type NodeTypeName } from "@rayfarm/scene/graph";

/** The node in every combination of these properties' values. */
export function everyMode(type: NodeTypeName, ...properties: string[]) {
  return properties.reduce<({ type: NodeTypeName } & Record<string, unknown>)[]>(
    (nodes, property) =>
      nodes.flatMap((node) =>
        (NODE_TYPES[type].properties![property] as Choice).values.map((value) => ({ ...node, [property]: value })),
      ),
    [{ type }],
  );
}
