import { Vec3, vec3 } from "@rayfarm/jit";
import {
  type GraphNode,
  type Link,
  NODE_TYPES,
  type NodeType,
  type NodeTypeName,
  type SocketType,
} from "@rayfarm/scene/graph";
import { luminance } from "../../color.js";
import type { Value } from "../registry.js";

export const typeOf = ({ type }: Pick<GraphNode, "type">): NodeType => NODE_TYPES[type as NodeTypeName];

export const isLink = (input: GraphNode["inputs"][string]): input is Link =>
  typeof input === "object" && "node" in input;

/** Cycles' implicit conversions: a colour gives its luminance, a vector its mean, and a number all three. */
export function convert(value: Value, from: SocketType, to: SocketType): Value {
  if (to !== "float") return vec3(value);
  if (!(value instanceof Vec3)) return value;
  return from === "color" ? luminance(value) : value.sum().mul(1 / 3);
}
