import type { NodeDefinition } from "../node.js";

export const invert: NodeDefinition<"invert"> = ({ fac, color }) => ({ color: color.mix(color.oneMinus(), fac) });
