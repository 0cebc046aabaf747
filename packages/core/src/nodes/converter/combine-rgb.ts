import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";

export const combineRgb: NodeDefinition<"combine-rgb"> = ({ r, g, b }) => ({ image: vec3(r, g, b) });
