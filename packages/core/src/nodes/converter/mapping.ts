import type { Vec3 } from "@rayfarm/jit";
import { safeDivide, safeNormalize } from "../arithmetic.js";
import type { InputsOf, NodeDefinition, PropertiesOf } from "../node.js";
import { rotateByEuler, unrotateByEuler } from "./rotation.js";

const MAPPINGS: Record<PropertiesOf<"mapping">["vectorType"], (inputs: InputsOf<"mapping">) => Vec3> = {
  point: ({ vector, location, rotation, scale }) => rotateByEuler(vector.mul(scale), rotation).add(location),
  texture: ({ vector, location, rotation, scale }) =>
    unrotateByEuler(vector.sub(location), rotation).zip(scale, safeDivide),
  vector: ({ vector, rotation, scale }) => rotateByEuler(vector.mul(scale), rotation),
  normal: ({ vector, rotation, scale }) => safeNormalize(rotateByEuler(vector.zip(scale, safeDivide), rotation)),
};

export const mapping: NodeDefinition<"mapping"> = (inputs, { vectorType }) => ({
  vector: MAPPINGS[vectorType](inputs),
});
