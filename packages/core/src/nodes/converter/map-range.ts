import { type Float, float, vec3 } from "@rayfarm/jit";
import { clampBetween, perComponent, safeDivide, saturate, smootherStep, smoothStep } from "../arithmetic.js";
import type { NodeDefinition, PropertiesOf } from "../node.js";

const EASINGS: Record<PropertiesOf<"map-range">["interpolationType"], (share: Float, steps: Float) => Float> = {
  linear: (share) => share,
  stepped: (share, steps) => steps.gt(0).select(share.mul(steps.add(1)).floor().div(steps), 0),
  smoothstep: (share) => smoothStep(saturate(share)),
  smootherstep: (share) => smootherStep(saturate(share)),
};

export const mapRange: NodeDefinition<"map-range"> = (inputs, { dataType, interpolationType, clamp }) => {
  const map = (...[value, fromMin, fromMax, toMin, toMax, steps]: Float[]): Float => {
    const span = fromMax.sub(fromMin);
    const mapped = toMin.mix(toMax, EASINGS[interpolationType](safeDivide(value.sub(fromMin), span), steps));
    // From an empty range, Cycles maps a number to 0 and a vector to `toMin`.
    const result = dataType === "float" ? span.ne(0).select(mapped, 0) : mapped;
    return clamp ? clampBetween(result, toMin, toMax) : result;
  };
  if (dataType === "float") {
    const { value, fromMin, fromMax, toMin, toMax, steps } = inputs;
    return { result: map(value, fromMin, fromMax, toMin, toMax, steps), vector: vec3(0) };
  }
  const { vector, fromMinFloat3, fromMaxFloat3, toMinFloat3, toMaxFloat3, stepsFloat3 } = inputs;
  return {
    result: float(0),
    vector: perComponent(map, vector, fromMinFloat3, fromMaxFloat3, toMinFloat3, toMaxFloat3, stepsFloat3),
  };
};
