import { type ShaderNode, typicalValue } from "../shader-node.js";

export const volumeCoefficients: ShaderNode<"volume-coefficients"> = {
  volume: {
    coefficients: ({ absorptionCoefficients, scatterCoefficients, anisotropy, emissionCoefficients }) => ({
      absorption: absorptionCoefficients,
      emission: emissionCoefficients,
      scatterers: [{ scattering: scatterCoefficients, anisotropy }],
    }),
    scatters: ({ scatterCoefficients }) => typicalValue(scatterCoefficients).some((channel) => channel > 0),
  },
};
