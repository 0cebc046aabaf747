/** The nodes that only name a value, so that several others can share it. */
import type { NodeDefinition } from "../node.js";

export const value: NodeDefinition<"value"> = (inputs) => inputs;

export const rgb: NodeDefinition<"rgb"> = (inputs) => inputs;
