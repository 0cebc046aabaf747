import type { NodeDefinition } from "../node.js";

export const value: NodeDefinition<"value"> = (inputs) => inputs;
