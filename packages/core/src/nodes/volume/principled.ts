import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { blackbody } from "../converter/blackbody.js";
import { type ShaderNode, typicalEmission } from "../shader-node.js";

/** Stefan and Boltzmann's constant over π, in Cycles' unit: megawatts. */
const STEFAN_BOLTZMANN = (5.670373e-8 * 1e-6) / Math.PI;

/** At an intensity of 1, the radiance rises as the fourth power of the temperature. */
function heatRadiance(temperature: Float, intensity: Float): Vec3 {
  if (intensity.constant === 0) return vec3(0);
  const power = float(1).mix(temperature.square().square(), intensity).mul(STEFAN_BOLTZMANN).max(0);
  return blackbody({ temperature }, {}, { wants: () => true }).color.mul(intensity.gt(0).select(power, 0));
}

export const volumePrincipled: ShaderNode<"volume-principled"> = {
  volume: {
    coefficients(inputs) {
      const { color, anisotropy, absorptionColor, emissionColor, emissionStrength, blackbodyIntensity } = inputs;
      const density = inputs.density.max(0);
      const absorbed = absorptionColor.map((channel) => channel.max(0).sqrt().oneMinus().max(0));
      const heat = heatRadiance(inputs.temperature.max(0), blackbodyIntensity).mul(inputs.blackbodyTint);
      return {
        absorption: color.oneMinus().max(0).mul(absorbed).mul(density),
        emission: emissionColor.mul(emissionStrength.max(0)).add(heat),
        scatterers: [{ scattering: color.mul(density), anisotropy }],
      };
    },
    scatters: ({ color, density }) => typicalEmission(color, density).some((channel) => channel > 0),
  },
};
