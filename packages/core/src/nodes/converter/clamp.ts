import { clampBetween } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";

export const clamp: NodeDefinition<"clamp"> = ({ value, min, max }, { clampType }) => ({
  result: clampType === "range" ? clampBetween(value, min, max) : value.clamp(min, max),
});
