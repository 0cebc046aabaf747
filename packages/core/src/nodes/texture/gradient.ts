import { atan2, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { saturate, smoothStep } from "../arithmetic.js";
import type { NodeDefinition, PropertiesOf } from "../node.js";

/** Just short of 1, so that a unit vector gives exactly 0. */
const sphere = (point: Vec3): Float => float(0.999999).sub(point.length()).max(0);

const GRADIENTS: Record<PropertiesOf<"tex-gradient">["gradientType"], (point: Vec3) => Float> = {
  linear: ({ x }) => x,
  quadratic: ({ x }) => x.max(0).square(),
  easing: ({ x }) => smoothStep(saturate(x)),
  diagonal: ({ x, y }) => x.add(y).mul(0.5),
  spherical: sphere,
  "quadratic-sphere": (point) => sphere(point).square(),
  radial: ({ x, y }) =>
    atan2(y, x)
      .mul(0.5 / Math.PI)
      .add(0.5),
};

export const gradient: NodeDefinition<"tex-gradient"> = ({ vector }, { gradientType }) => {
  const fac = saturate(GRADIENTS[gradientType](vector));
  return { color: vec3(fac), fac };
};
