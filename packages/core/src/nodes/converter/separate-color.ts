import type { NodeDefinition } from "../node.js";
import { rgbToHsl, rgbToHsv } from "./color-models.js";

export const separateColor: NodeDefinition<"separate-color"> = ({ color }, { mode }) => {
  const [red, green, blue] = (mode === "rgb" ? color : mode === "hsv" ? rgbToHsv(color) : rgbToHsl(color)).components;
  return { red, green, blue };
};
