import type { NodeDefinition } from "../node.js";
import { vectorCurve } from "./vector-curve.js";

/** The curve of all channels is already part of each channel's table. */
export const rgbCurve: NodeDefinition<"rgb-curve"> = ({ fac, color }, properties) => ({
  color: vectorCurve({ fac, vector: color }, properties).vector,
});
