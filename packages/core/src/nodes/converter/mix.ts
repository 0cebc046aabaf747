import { type Float, float, vec3 } from "@rayfarm/jit";
import { lerp, perComponent, saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { BLEND_MODES } from "./blend-modes.js";

export const mix: NodeDefinition<"mix"> = (inputs, { dataType, factorMode, blendType, clampFactor, clampResult }) => {
  const limit = (given: Float): Float => (clampFactor ? saturate(given) : given);
  const factor = limit(inputs.factorFloat);
  const none = { resultFloat: float(0), resultVector: vec3(0), resultColor: vec3(0) };
  if (dataType === "float") return { ...none, resultFloat: lerp(inputs.aFloat, inputs.bFloat, factor) };
  if (dataType === "vector") {
    const factors = factorMode === "uniform" ? vec3(factor) : inputs.factorVector.map(limit);
    return { ...none, resultVector: perComponent(lerp, inputs.aVector, inputs.bVector, factors) };
  }
  const color = BLEND_MODES[blendType](inputs.aColor, inputs.bColor, factor);
  return { ...none, resultColor: clampResult ? color.map(saturate) : color };
};
