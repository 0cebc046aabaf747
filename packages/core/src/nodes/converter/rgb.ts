import type { NodeDefinition } from "../node.js";

export const rgb: NodeDefinition<"rgb"> = (inputs) => inputs;
