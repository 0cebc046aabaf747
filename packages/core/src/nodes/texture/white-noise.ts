import { callShared, vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { randomColor, randomFloat } from "./hashes.js";
import { pointOf } from "./point.js";

export const whiteNoise: NodeDefinition<"tex-white-noise"> = ({ vector, w }, { noiseDimensions }) => {
  // The bits of a NaN differ between processors.
  const keys = pointOf(noiseDimensions, vector, w).map((part) => part.eq(part).select(part, 0));
  const [value] = callShared(`random ${keys.length}`, keys, (...given) => [randomFloat(...given)]);
  const [r, g, b] = callShared(`random color ${keys.length}`, keys, (...given) => randomColor(given).components);
  return { value, color: vec3(r, g, b) };
};
