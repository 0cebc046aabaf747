/** The nodes that put a vector or a colour together. */
import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { hslToRgb, hsvToRgb } from "./color-models.js";

export const combineXyz: NodeDefinition<"combine-xyz"> = ({ x, y, z }) => ({ vector: vec3(x, y, z) });

export const combineColor: NodeDefinition<"combine-color"> = ({ red, green, blue }, { mode }) => {
  const given = vec3(red, green, blue);
  return { color: mode === "rgb" ? given : mode === "hsv" ? hsvToRgb(given) : hslToRgb(given) };
};

export const combineRgb: NodeDefinition<"combine-rgb"> = ({ r, g, b }) => ({ image: vec3(r, g, b) });

export const combineHsv: NodeDefinition<"combine-hsv"> = ({ h, s, v }) => ({ color: hsvToRgb(vec3(h, s, v)) });
