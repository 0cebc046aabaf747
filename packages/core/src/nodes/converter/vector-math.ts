import { type Float, float, Vec3, vec3 } from "@rayfarm/jit";
import { perComponent, safeDivide, safeNormalize } from "../arithmetic.js";
import type { NodeDefinition, PropertiesOf } from "../node.js";
import { OPERATIONS } from "./operations.js";

type Name = PropertiesOf<"vector-math">["operation"];
type Operation = (a: Vec3, b: Vec3, c: Vec3, scale: Float) => Vec3 | Float;

/** Snell's law; no vector where reflection is total. */
function refract(incident: Vec3, normal: Vec3, eta: Float): Vec3 {
  const cosine = normal.dot(incident);
  const cos2Beyond = eta.square().mul(cosine.square().oneMinus()).oneMinus();
  const bent = incident.mul(eta).sub(normal.mul(eta.mul(cosine).add(cos2Beyond.sqrt())));
  return bent.where(cos2Beyond.ge(0), 0);
}

/** Those that the Math node does not have. */
const VECTOR_OPERATIONS: Record<Exclude<Name, keyof typeof OPERATIONS>, Operation> = {
  "cross-product": (a, b) => a.cross(b),
  project: (a, b) => b.mul(safeDivide(a.dot(b), b.lengthSquared())),
  reflect: (a, b) => a.sub(b.mul(safeDivide(a.dot(b), b.lengthSquared()).mul(2))),
  refract: (a, b, _, eta) => refract(a, safeNormalize(b), eta),
  faceforward: (a, incident, reference) => a.where(reference.dot(incident).lt(0), a.neg()),
  "dot-product": (a, b) => a.dot(b),
  distance: (a, b) => a.sub(b).length(),
  length: (a) => a.length(),
  scale: (a, _b, _c, scale) => a.mul(scale),
  normalize: safeNormalize,
  fraction: (a, b, c) => perComponent(OPERATIONS.fract, a, b, c),
};

const isOwn = (name: Name): name is keyof typeof VECTOR_OPERATIONS => name in VECTOR_OPERATIONS;

export const vectorMath: NodeDefinition<"vector-math"> = ({ vector, vector001, vector002, scale }, { operation }) => {
  const result = isOwn(operation)
    ? VECTOR_OPERATIONS[operation](vector, vector001, vector002, scale)
    : perComponent(OPERATIONS[operation], vector, vector001, vector002);
  return result instanceof Vec3 ? { vector: result, value: float(0) } : { vector: vec3(0), value: result };
};
