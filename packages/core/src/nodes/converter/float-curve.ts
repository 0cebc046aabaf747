import { lerp } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { sampledFunction } from "./sampled-function.js";

export const floatCurve: NodeDefinition<"float-curve"> = ({ factor, value }, { mapping }) => ({
  value: lerp(value, sampledFunction(mapping)(value)[0], factor),
});
