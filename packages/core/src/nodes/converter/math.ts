import { saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { OPERATIONS } from "./operations.js";

export const math: NodeDefinition<"math"> = ({ value, value001, value002 }, { operation, useClamp }) => {
  const result = OPERATIONS[operation](value, value001, value002);
  return { value: useClamp ? saturate(result) : result };
};
