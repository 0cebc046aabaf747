import type { NodeType } from "./node-type.js";
import { CONVERTERS } from "./types/converters.js";
import { INPUTS } from "./types/inputs.js";
import { TEXTURES } from "./types/textures.js";
import { SHADERS } from "./types/shaders.js";

export type * from "./graph.js";
export type { Choice, ImplicitInput, InputSocket, NodeType, SocketType } from "./node-type.js";
export { SAMPLED_INTERVALS } from "./sampled-function.js";

const TYPES = { ...SHADERS, ...INPUTS, ...TEXTURES, ...CONVERTERS };

export type NodeTypes = typeof TYPES;
export type NodeTypeName = keyof NodeTypes;

export const NODE_TYPES: Readonly<Record<NodeTypeName, NodeType>> = TYPES;
