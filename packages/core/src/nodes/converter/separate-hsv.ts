import type { NodeDefinition } from "../node.js";
import { rgbToHsv } from "./color-models.js";

export const separateHsv: NodeDefinition<"separate-hsv"> = ({ color }) => {
  const [h, s, v] = rgbToHsv(color).components;
  return { h, s, v };
};
