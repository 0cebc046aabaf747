import { type Float, float, type Vec3 } from "@rayfarm/jit";
import { absorptionOfColor, absorptionOfMelanin, colorOfAbsorption, Hair, variation } from "../../bsdf/hair.js";
import type { InputsOf, PropertiesOf } from "../node.js";
import type { ShaderNode } from "../shader-node.js";

type Inputs = InputsOf<"bsdf-hair-principled">;
type Properties = PropertiesOf<"bsdf-hair-principled">;

const radialRoughnessOf = (inputs: Inputs, { model }: Properties): Float =>
  inputs[model === "huang" ? "roughness" : "radialRoughness"].mul(variation(inputs.randomRoughness, inputs.random));

function absorptionOf(inputs: Inputs, properties: Properties): Vec3 {
  if (properties.parametrization === "absorption") return inputs.absorptionCoefficient;
  const roughness = radialRoughnessOf(inputs, properties);
  if (properties.parametrization === "color") return absorptionOfColor(inputs.color, roughness);
  const melanin = inputs.melanin.mul(variation(inputs.randomColor.clamp(0, 1), inputs.random));
  return absorptionOfMelanin(melanin, inputs.melaninRedness).add(absorptionOfColor(inputs.tint, roughness));
}

const READ_BY = {
  color: ["color"],
  melanin: ["melanin", "melaninRedness", "tint", "randomColor"],
  absorption: ["absorptionCoefficient"],
  chiang: ["radialRoughness", "coat"],
  huang: ["rLobe", "ttLobe", "trtLobe"],
} as const;

/** Huang's model is approximated by Chiang's, with its roughness and the weights of its lobes. */
export const principledHair: ShaderNode<"bsdf-hair-principled"> = {
  albedo: (inputs, properties) =>
    colorOfAbsorption(absorptionOf(inputs, properties), radialRoughnessOf(inputs, properties)),
  ignores: (_, { model, parametrization }) =>
    Object.entries(READ_BY).flatMap(([choice, names]) => (choice === model || choice === parametrization ? [] : names)),
  lobes(inputs, properties, { point }) {
    const isHuang = properties.model === "huang";
    return [
      new Hair(point.wo, {
        tangent: point.toShadingFrame(inputs.tangent),
        absorption: absorptionOf(inputs, properties),
        roughness: inputs.roughness.mul(variation(inputs.randomRoughness, inputs.random)),
        radialRoughness: radialRoughnessOf(inputs, properties),
        coat: isHuang ? float(0) : inputs.coat,
        ior: inputs.ior,
        tilt: inputs.offset,
        blur: point.minAlpha,
        weights: isHuang ? [inputs.rLobe, inputs.ttLobe, inputs.trtLobe] : undefined,
      }),
    ];
  },
};
