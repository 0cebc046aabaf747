import { safeNormalize } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";

export const normal: NodeDefinition<"normal"> = (inputs) => {
  const direction = safeNormalize(inputs.direction);
  return { normal: direction, dot: direction.dot(safeNormalize(inputs.normal)) };
};
