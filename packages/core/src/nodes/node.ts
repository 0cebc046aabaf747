import type { Float, Four, Int, IntLike, Vec3 } from "@rayfarm/jit";
import type { Choice, InputSocket, NodeTypeName, NodeTypes } from "@rayfarm/scene/graph";

/**
 * The staged code of one type of node, whose sockets and properties `@rayfarm/scene/graph` declares. It is a pure
 * function of its arguments, which hold nothing of a material but what decides code, so a JavaScript `if` on any of
 * them is safe. Inputs arrive converted to their socket's type. Zeros, ones and `literal` inputs have a `.constant`.
 * What no link reads is dropped, so give every output; only calls and loops stay.
 */
export type NodeDefinition<Type extends NodeTypeName> = (
  inputs: InputsOf<Type>,
  properties: PropertiesOf<Type>,
  context: NodeContext<keyof NodeTypes[Type]["outputs"]>,
) => OutputsOf<Type>;

/** The definitions of these types, as a registry holds them. */
export type NodeDefinitions = { [Type in NodeTypeName]?: NodeDefinition<Type> };

export interface NodeContext<Output = string> {
  /** Whether any link reads this output. */
  wants(output: Output): boolean;
}

/** A `table` property: rows of four numbers. */
export interface NodeTable {
  length: Int;
  /** The index must be in range. */
  row(index: IntLike): Four<Float>;
}

interface SocketValues {
  float: Float;
  vector: Vec3;
  color: Vec3;
  shader: unknown;
}

export type InputsOf<Type extends NodeTypeName, Sockets = NodeTypes[Type]["inputs"]> = {
  [Name in keyof Sockets]: Sockets[Name] extends InputSocket<infer Socket> ? SocketValues[Socket] : never;
};

export type OutputsOf<Type extends NodeTypeName, Sockets = NodeTypes[Type]["outputs"]> = {
  [Name in keyof Sockets]: SocketValues[Sockets[Name] & keyof SocketValues];
};

type PropertyValue<Property> =
  Property extends Choice<infer Value> ? Value : Property extends { kind: "table" } ? NodeTable : string;

export type PropertiesOf<Type extends NodeTypeName> = NodeTypes[Type] extends { properties: infer Properties }
  ? { [Name in keyof Properties]: PropertyValue<Properties[Name]> }
  : unknown;
