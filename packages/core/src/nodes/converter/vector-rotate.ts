import type { Float, Vec3 } from "@rayfarm/jit";
import { safeNormalize } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { rotateAbout, rotateByEuler, sharedSinCos, unrotateByEuler } from "./rotation.js";

/** Rodrigues' formula. An axis of no length turns nothing. */
function rotateAround(vector: Vec3, direction: Vec3, angle: Float): Vec3 {
  const axis = safeNormalize(direction);
  const [sin, cos] = sharedSinCos(angle);
  const across = axis.cross(vector);
  return vector.add(across.mul(sin)).add(axis.cross(across).mul(cos.oneMinus()));
}

export const vectorRotate: NodeDefinition<"vector-rotate"> = (inputs, { rotationType, invert }) => {
  const { vector, center, axis, rotation } = inputs;
  const [arm, angle] = [vector.sub(center), invert ? inputs.angle.neg() : inputs.angle];
  const turn = (): Vec3 => {
    if (rotationType === "euler-xyz") return (invert ? unrotateByEuler : rotateByEuler)(arm, rotation);
    if (rotationType === "axis-angle") return rotateAround(arm, axis, angle);
    return rotateAbout(arm, ["x-axis", "y-axis", "z-axis"].indexOf(rotationType), angle);
  };
  return { vector: turn().add(center) };
};
