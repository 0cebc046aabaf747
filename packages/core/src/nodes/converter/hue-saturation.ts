import { vec3 } from "@rayfarm/jit";
import { fract, saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { hsvToRgb, rgbToHsv } from "./color-models.js";

export const hueSaturation: NodeDefinition<"hue-saturation"> = ({ hue, saturation, value, fac, color }) => {
  const { x, y, z } = rgbToHsv(color);
  const changed = hsvToRgb(vec3(fract(x.add(hue).add(0.5)), saturate(y.mul(saturation)), z.mul(value)));
  return { color: color.mix(changed, fac).max(0) };
};
