/** The nodes that take a vector or a colour apart. */
import type { NodeDefinition } from "../node.js";
import { rgbToHsl, rgbToHsv } from "./color-models.js";

export const separateXyz: NodeDefinition<"separate-xyz"> = ({ vector: { x, y, z } }) => ({ x, y, z });

export const separateColor: NodeDefinition<"separate-color"> = ({ color }, { mode }) => {
  const [red, green, blue] = (mode === "rgb" ? color : mode === "hsv" ? rgbToHsv(color) : rgbToHsl(color)).components;
  return { red, green, blue };
};

export const separateRgb: NodeDefinition<"separate-rgb"> = ({ image: { x, y, z } }) => ({ r: x, g: y, b: z });

export const separateHsv: NodeDefinition<"separate-hsv"> = ({ color }) => {
  const [h, s, v] = rgbToHsv(color).components;
  return { h, s, v };
};
