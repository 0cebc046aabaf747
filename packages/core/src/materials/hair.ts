import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { HairMaterial } from "@rayfarm/scene/frame";
import { absorptionOfColor, absorptionOfMelanin, colorOfAbsorption, Hair, variation } from "../bsdf/hair.js";
import { fraction, reflectance, surfaceColor } from "./common.js";
import type { Input, MaterialInputs, Shader } from "./material.js";

export function hair(material: HairMaterial, inputs: MaterialInputs): Shader {
  const varied = (value: Input<Float>, amount: number): Input<Float> => {
    const spread = inputs.number(amount);
    return (point) => value(point).mul(variation(spread(point), point.strandRandom ?? float(0.5)));
  };
  const color = reflectance(surfaceColor(material.color, inputs));
  const melanin = varied(fraction(material.melanin, inputs), material.randomColor);
  const [redness, coat] = [material.redness, material.coat].map((input) => fraction(input, inputs));
  const [roughness, radialRoughness] = [material.roughness, material.radialRoughness].map((input) =>
    varied(fraction(input, inputs), material.randomRoughness),
  );
  const [ior, tilt] = [material.ior, material.tilt].map((input) => inputs.number(input));
  const absorption: Input<Vec3> = (point) =>
    absorptionOfColor(color(point), radialRoughness(point).min(1)).add(
      absorptionOfMelanin(melanin(point), redness(point)),
    );
  return {
    albedo: (point) => colorOfAbsorption(absorption(point), radialRoughness(point)),
    usesTangents: true,
    bsdf: (point) =>
      new Hair(point.wo, {
        tangent: point.fromTangentSpace(vec3(1, 0, 0)),
        absorption: absorption(point),
        roughness: roughness(point),
        radialRoughness: radialRoughness(point),
        coat: coat(point),
        ior: ior(point),
        tilt: tilt(point),
      }),
  };
}
