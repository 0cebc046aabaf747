import { cos, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { fract } from "../arithmetic.js";
import type { NodeDefinition, PropertiesOf } from "../node.js";
import { fractalNoise } from "./fractal-noise.js";
import { nudged } from "./point.js";

type Properties = PropertiesOf<"tex-wave">;

const RING_AXES = { x: [0, 1, 1], y: [1, 0, 1], z: [1, 1, 0], spherical: [1, 1, 1] } as const;

/** In radians. */
function phaseAt(point: Vec3, { waveType, bandsDirection, ringsDirection }: Properties): Float {
  if (waveType === "rings") return point.mul(vec3(RING_AXES[ringsDirection])).length().mul(20);
  return bandsDirection === "diagonal" ? point.sum().mul(10) : point[bandsDirection].mul(20);
}

const PROFILES: Record<Properties["waveProfile"], (phase: Float) => Float> = {
  sin: (phase) => cos(phase).oneMinus().mul(0.5),
  saw: (phase) => fract(phase.div(2 * Math.PI)),
  tri: (phase) => {
    const turns = phase.div(2 * Math.PI);
    return turns.sub(turns.round()).abs().mul(2);
  },
};

export const wave: NodeDefinition<"tex-wave"> = (inputs, properties) => {
  const { distortion, detail, detailScale, detailRoughness: roughness } = inputs;
  const point = nudged(inputs.vector.mul(inputs.scale));
  const settings = { detail, roughness, lacunarity: float(2), offset: float(0), gain: float(0) };
  const noise = (): Float => fractalNoise("normalized-fbm", point.mul(detailScale).components, settings);
  const phase = phaseAt(point, properties).add(inputs.phaseOffset);
  const fac = PROFILES[properties.waveProfile](distortion.constant === 0 ? phase : phase.add(noise().mul(distortion)));
  return { color: vec3(fac), fac };
};
