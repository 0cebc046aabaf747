import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { hslToRgb, hsvToRgb } from "./color-models.js";

export const combineColor: NodeDefinition<"combine-color"> = ({ red, green, blue }, { mode }) => {
  const given = vec3(red, green, blue);
  return { color: mode === "rgb" ? given : mode === "hsv" ? hsvToRgb(given) : hslToRgb(given) };
};
