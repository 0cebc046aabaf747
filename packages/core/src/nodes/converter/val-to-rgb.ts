import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { sampledFunction } from "./sampled-function.js";

/** Blender's Color Ramp. */
export const valToRgb: NodeDefinition<"val-to-rgb"> = ({ fac }, { colorRamp }) => {
  const [red, green, blue, alpha] = sampledFunction(colorRamp)(fac);
  return { color: vec3(red, green, blue), alpha };
};
