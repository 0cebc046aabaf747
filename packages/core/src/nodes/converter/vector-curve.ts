import { vec3 } from "@rayfarm/jit";
import { lerp } from "../arithmetic.js";
import type { InputsOf, OutputsOf, PropertiesOf } from "../node.js";
import { sampledFunction } from "./sampled-function.js";

export function vectorCurve(
  { fac, vector }: InputsOf<"vector-curve">,
  { mapping }: PropertiesOf<"vector-curve">,
): OutputsOf<"vector-curve"> {
  const curves = sampledFunction(mapping);
  const [x, y, z] = vector.components.map((part, axis) => lerp(part, curves(part)[axis], fac));
  return { vector: vec3(x, y, z) };
}
