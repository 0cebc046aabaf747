import { float, struct, vec3 } from "@rayfarm/jit";
import type { Light } from "@rayfarm/scene/frame";
import { scale } from "@rayfarm/scene/math";
import { Basis } from "../basis.js";
import { FAR } from "../bvh/ray.js";
import { meanOf } from "../color.js";
import { coneHeight, conePdf, sampleCone } from "../sampling.js";
import type { LightEntry, LightKind } from "./light.js";

const record = struct({ toward: "vec3", sinSquared: "float", irradiance: "vec3", reach: "float" });
type Fields = typeof record.fields;

const parallel: LightKind<Fields> = {
  name: "directional",
  record,
  sample: ({ toward, irradiance, reach }) => ({
    direction: toward,
    distance: reach,
    weight: irradiance,
    pdf: float(Infinity),
  }),
};

/** A disk of even radiance. A surface that faces it gets π sin² θ times that. */
const sun: LightKind<Fields> = {
  name: "sun",
  record,
  sample({ toward, sinSquared, irradiance, reach }, _receiver, u, v) {
    const height = coneHeight(sinSquared);
    return {
      direction: Basis.around(toward).toWorld(sampleCone(u, v, height)),
      distance: reach,
      weight: irradiance.mul(height.mul(2).div(sinSquared)),
      pdf: reach.gt(0).select(conePdf(height), Infinity),
    };
  },
  intersect({ toward, sinSquared, irradiance, reach }, _receiver, direction) {
    const height = coneHeight(sinSquared);
    const inside = direction.sub(toward).lengthSquared().le(height.mul(2)).and(reach.gt(0));
    const radiance = irradiance.div(sinSquared.mul(Math.PI)).where(inside, vec3(0));
    return { distance: float(FAR), radiance, pdf: conePdf(height) };
  },
};

/** Narrower than this, 32-bit directions cannot tell a disk from a point. */
const SMALLEST_SINE = 1e-4;

export function directional(light: Light & { type: "directional" }): LightEntry<Fields> {
  const { direction, sinRadius, intensity, shadows } = light;
  return {
    kind: sinRadius > SMALLEST_SINE ? sun : parallel,
    fields: {
      toward: scale(direction, -1),
      sinSquared: sinRadius * sinRadius,
      irradiance: intensity,
      reach: shadows ? FAR : 0,
    },
    power: meanOf(intensity),
    omitsShadows: true,
  };
}
