import { type Vec3, vec3 } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";

const OUTPUTS = ["index", "random", "age", "lifetime", "location", "size", "velocity", "angularVelocity"] as const;

export const particleInfo: SurfaceNode<"particle-info"> = {
  attributes: (_, wants) => OUTPUTS.filter(wants).map((output) => `object particle.${output}` as const),
  outputs(_, __, { surface, wants }) {
    const read = (output: (typeof OUTPUTS)[number]): Vec3 =>
      wants(output) ? surface.attribute(`object particle.${output}`).xyz : vec3(0);
    const [index, random, age, lifetime, location, size, velocity, angularVelocity] = OUTPUTS.map(read);
    return {
      index: index.x,
      random: random.x,
      age: age.x,
      lifetime: lifetime.x,
      location,
      size: size.x,
      velocity,
      angularVelocity,
    };
  },
};
