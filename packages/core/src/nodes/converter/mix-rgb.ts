import { saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { BLEND_MODES } from "./blend-modes.js";

export const mixRgb: NodeDefinition<"mix-rgb"> = ({ fac, color1, color2 }, { blendType, useClamp }) => {
  const color = BLEND_MODES[blendType](color1, color2, saturate(fac));
  return { color: useClamp ? color.map(saturate) : color };
};
