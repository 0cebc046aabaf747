import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { hsvToRgb } from "./color-models.js";

export const combineHsv: NodeDefinition<"combine-hsv"> = ({ h, s, v }) => ({ color: hsvToRgb(vec3(h, s, v)) });
