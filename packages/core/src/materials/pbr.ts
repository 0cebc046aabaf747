import { type Float, float, vec3 } from "@rayfarm/jit";
import type { PbrMaterial } from "@rayfarm/scene/frame";
import { clearcoat, COAT_REFLECTANCE, type Layer, sheen } from "../bsdf/layers.js";
import { metallicRoughness } from "../bsdf/metallic-roughness.js";
import { mix } from "../bsdf/mix.js";
import { anisotropyOf } from "./anisotropy.js";
import {
  fraction,
  isBlack,
  largest,
  opacityOf,
  optional,
  reflectance,
  surfaceColor,
  typicalRadiance,
} from "./common.js";
import type { Input, MaterialInputs, ScatteringPoint, Shader } from "./material.js";

/** glTF's metallic-roughness material with its extensions: a clearcoat, over sheen, over the base. */
export function pbr(material: PbrMaterial, inputs: MaterialInputs): Shader {
  const color = reflectance(surfaceColor(material.color, inputs));
  const metallic = fraction(material.metallic, inputs);
  const roughness = fraction(material.roughness, inputs);
  const ior = inputs.number(material.ior);
  const specular = fraction(material.specular, inputs);
  const specularColor = inputs.color(material.specularColor);
  const transmission = fraction(material.transmission ?? 0, inputs);
  const isSolid = inputs.choice(material.volume !== undefined && material.transmission !== undefined);
  const anisotropy = optional(material.anisotropy?.strength === 0 ? undefined : material.anisotropy, inputs, (data) =>
    anisotropyOf(data, inputs),
  );
  const normal = optional(material.normalMap, inputs, (map) => inputs.normalMap(map));
  const coat = optional(material.clearcoat, inputs, (data) => coatOf(data, normal !== undefined, inputs));
  const fibres = optional(material.sheen, inputs, (data) => sheenOf(data, inputs));

  return {
    albedo: color,
    normal,
    opacity: opacityOf(material.opacity, inputs),
    emission: emissionOf(material, coat?.weight, inputs),
    glass: glassOf(material),
    usesTangents: anisotropy !== undefined || coat?.tilted === true,
    bsdf(point) {
      const top = coat?.layer(point);
      const underCoat = top?.remaining ?? float(1);
      const middle = fibres?.(point, underCoat);
      const base = metallicRoughness(point.wo, middle?.remaining ?? underCoat, {
        color: color(point),
        metallic: metallic(point),
        roughness: roughness(point),
        anisotropy: anisotropy?.(point),
        ior: ior(point).div(point.outsideIor ?? 1),
        specular: specular(point),
        specularColor: specularColor(point),
        transmission: transmission(point),
        solid: isSolid ? { entering: point.frontFace } : undefined,
      });
      return mix([...[top, middle].flatMap((layer) => layer?.lobe ?? []), ...base]);
    },
  };
}

function glassOf({ transmission, roughness, normalMap, volume, ior }: PbrMaterial): Shader["glass"] {
  if (transmission === undefined || largest(transmission) === 0) return undefined;
  const interior = volume && { ior, absorption: volume.absorption };
  return { roughness: largest(roughness), bumpy: normalMap !== undefined, interior };
}

interface Coat {
  weight: Input<Float>;
  /** Whether its normal differs from the base's. */
  tilted: boolean;
  layer(point: ScatteringPoint): Layer;
}

/** The coat does not follow the base's normal map. */
function coatOf(coat: NonNullable<PbrMaterial["clearcoat"]>, baseIsMapped: boolean, inputs: MaterialInputs): Coat {
  const weight = fraction(coat.weight, inputs);
  const roughness = fraction(coat.roughness, inputs);
  const map = optional(coat.normalMap, inputs, (data) => inputs.normalMap(data));
  const tilted = baseIsMapped || map !== undefined;
  return {
    weight,
    tilted,
    layer(point) {
      const normal = tilted ? point.fromTangentSpace(map?.(point) ?? vec3(0, 0, 1)) : undefined;
      return clearcoat(point.wo, weight(point), roughness(point), normal);
    },
  };
}

function sheenOf(
  data: NonNullable<PbrMaterial["sheen"]>,
  inputs: MaterialInputs,
): (point: ScatteringPoint, weight: Float) => Layer {
  const color = reflectance(inputs.color(data.color));
  const roughness = fraction(data.roughness, inputs);
  return (point, weight) => sheen(point.wo, weight, color(point), roughness(point));
}

/** A coat dims the glow beneath it by what it reflects head-on. */
function emissionOf(
  { emission }: PbrMaterial,
  coat: Input<Float> | undefined,
  inputs: MaterialInputs,
): Shader["emission"] {
  return optional(emission === undefined || isBlack(emission.value) ? undefined : emission, inputs, (data) => {
    const glow = inputs.color(data);
    return {
      radiance: (point) => glow(point).mul(coat?.(point).mul(COAT_REFLECTANCE).oneMinus() ?? 1),
      typical: typicalRadiance(data),
    };
  });
}
