import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { PbrMaterial, Texture } from "@rayfarm/scene/frame";
import type { Bsdf } from "../bsdf/bsdf.js";
import { dispersedIor } from "../bsdf/dispersion.js";
import { Lambertian } from "../bsdf/lambertian.js";
import { clearcoat, COAT_REFLECTANCE, sheen } from "../bsdf/layers.js";
import { type MetallicRoughness, metallicRoughness } from "../bsdf/metallic-roughness.js";
import { mix } from "../bsdf/mix.js";
import { anisotropyOf } from "./anisotropy.js";
import {
  fraction,
  isBlack,
  largest,
  opacityOf,
  reflectance,
  roughnessOf,
  sharedBsdf,
  surfaceColor,
  typicalRadiance,
} from "./common.js";
import type { Input, MaterialInputs, ScatteringPoint, Shader } from "./material.js";

/** glTF's metallic-roughness material with its extensions: a clearcoat, over sheen, over the base. */
export function pbr(given: PbrMaterial, inputs: MaterialInputs): Shader {
  const isBrushed = given.anisotropy !== undefined && given.anisotropy.strength !== 0;
  const plain = { ...given, anisotropy: isBrushed ? given.anisotropy : undefined };
  const material = inputs.isGeneral ? withAllParts(plain) : plain;
  const color = reflectance(surfaceColor(material.color, inputs));
  const metallic = fraction(material.metallic, inputs);
  const roughness = roughnessOf(material.roughness, inputs);
  const ior = inputs.number(material.ior);
  const specular = fraction(material.specular, inputs);
  const specularColor = inputs.color(material.specularColor);
  const transmission = material.transmission && fraction(material.transmission, inputs);
  const isSolid = material.volume !== undefined && material.transmission !== undefined;
  const anisotropy = material.anisotropy && anisotropyOf(material.anisotropy, inputs);
  const normal = material.normalMap && inputs.normalMap(material.normalMap);
  const coat = material.clearcoat && coatOf(material.clearcoat, normal !== undefined, inputs);
  const fibres = material.sheen && sheenOf(material.sheen, inputs);
  const subsurface = material.subsurface && {
    weight: fraction(material.subsurface.weight, inputs),
    radius: inputs.color(material.subsurface.radius),
  };
  const leaf = material.diffuseTransmission && leafOf(material.diffuseTransmission, inputs);
  const film = material.iridescence && filmOf(material.iridescence, inputs);
  const dispersion = isSolid && material.dispersion !== undefined ? inputs.number(material.dispersion) : undefined;
  const relativeIor = (point: ScatteringPoint): Float => {
    const index = ior(point).div(point.outsideIor ?? 1);
    return dispersion && point.wavelength ? dispersedIor(index, dispersion(point), point.wavelength) : index;
  };

  return {
    albedo: color,
    emergence: subsurface && (() => new Lambertian(vec3(1))),
    normal,
    opacity: opacityOf(material.opacity, inputs),
    emission: emissionOf(material, coat?.weight, inputs),
    glass: glassOf(given),
    disperses: dispersion && true,
    usesTangents: anisotropy !== undefined || coat?.tilted === true,
    bsdf: (point) =>
      sharedBsdf(point, layered, {
        wo: point.wo,
        coat: coat?.at(point),
        fibres: fibres?.(point),
        base: {
          color: color(point),
          metallic: metallic(point),
          roughness: roughness(point),
          anisotropy: anisotropy?.(point),
          ior: relativeIor(point),
          diffuseTransmission: leaf?.(point),
          film: film?.(point),
          specular: specular(point),
          specularColor: specularColor(point),
          transmission: transmission?.(point) ?? float(0),
          subsurface: subsurface && {
            weight: subsurface.weight(point),
            radius: subsurface.radius(point).mul(point.isThin === true ? 0 : 1),
          },
          solid: isSolid ? { entering: point.frontFace } : undefined,
        },
      }),
  };
}

interface Layers {
  wo: Vec3;
  coat?: { weight: Float; roughness: Float; normal?: Vec3 };
  fibres?: { color: Vec3; roughness: Float };
  base: MetallicRoughness;
}

function layered({ wo, coat, fibres, base }: Layers): Bsdf {
  const top = coat && clearcoat(wo, coat.weight, coat.roughness, coat.normal);
  const underCoat = top?.remaining ?? float(1);
  const middle = fibres && sheen(wo, underCoat, fibres.color, fibres.roughness);
  const lobes = metallicRoughness(wo, middle?.remaining ?? underCoat, base);
  return mix([...[top, middle].flatMap((layer) => layer?.lobe ?? []), ...lobes]);
}

const [NONE, HALF] = [{ value: 0 }, { value: 0.5 }];
const WHITE: Texture = { type: "checker", even: [1, 1, 1], odd: [1, 1, 1], uvSet: 0, uvTransform: [1, 0, 0, 0, 1, 0] };
const ALONG_U: Texture = { ...WHITE, even: [1, 0.5, 1], odd: [1, 0.5, 1] };

/** A material with any layer gets them all, and those that it lacks do nothing. So such materials have the same code. */
function withAllParts(material: PbrMaterial): PbrMaterial {
  const { normalMap, clearcoat: coat, sheen: fibres, anisotropy } = material;
  if ((normalMap ?? coat ?? fibres ?? anisotropy) === undefined) return material;
  // The tangents follow the last normal map that is read.
  const flat = { scale: 0, texture: { ...WHITE, uvSet: normalMap?.texture.uvSet ?? 0 } };
  const mapped = { ...material, normalMap: normalMap ?? flat };
  if ((coat ?? fibres ?? anisotropy) === undefined) return mapped;
  return {
    ...mapped,
    clearcoat: { weight: NONE, roughness: HALF, ...coat, normalMap: coat?.normalMap ?? flat },
    sheen: fibres ?? { color: { value: [0, 0, 0] }, roughness: HALF },
    anisotropy: { strength: 0, direction: [1, 0], ...anisotropy, texture: anisotropy?.texture ?? ALONG_U },
  };
}

function leafOf(
  data: NonNullable<PbrMaterial["diffuseTransmission"]>,
  inputs: MaterialInputs,
): Input<MetallicRoughness["diffuseTransmission"]> {
  const [weight, color] = [fraction(data.weight, inputs), reflectance(inputs.color(data.color))];
  return (point) => ({ weight: weight(point), color: color(point) });
}

function filmOf(
  data: NonNullable<PbrMaterial["iridescence"]>,
  inputs: MaterialInputs,
): Input<MetallicRoughness["film"]> {
  const [weight, ior, thickness] = [
    fraction(data.weight, inputs),
    inputs.number(data.ior),
    inputs.number(data.thickness),
  ];
  return (point) => ({ weight: weight(point), ior: ior(point), thickness: thickness(point) });
}

function glassOf(material: PbrMaterial): Shader["glass"] {
  const { transmission, diffuseTransmission, roughness, normalMap, volume, ior } = material;
  const interior = volume && { ior, absorption: volume.absorption };
  const isClear = transmission !== undefined && largest(transmission) > 0;
  const isAllClear = isClear && transmission.texture === undefined && transmission.value >= 1;
  // Light that is transmitted diffusely is sampled from the surface itself, as it is on very rough glass.
  if (diffuseTransmission !== undefined && !isAllClear)
    return isClear || interior ? { roughness: 1, interior } : undefined;
  if (!isClear) return undefined;
  return { roughness: largest(roughness), bumpy: normalMap !== undefined, interior };
}

interface Coat {
  weight: Input<Float>;
  /** Whether its normal differs from the base's. */
  tilted: boolean;
  at(point: ScatteringPoint): Layers["coat"];
}

/** The coat does not follow the base's normal map. */
function coatOf(coat: NonNullable<PbrMaterial["clearcoat"]>, baseIsMapped: boolean, inputs: MaterialInputs): Coat {
  const weight = fraction(coat.weight, inputs);
  const roughness = fraction(coat.roughness, inputs);
  const map = coat.normalMap && inputs.normalMap(coat.normalMap);
  const tilted = baseIsMapped || map !== undefined;
  return {
    weight,
    tilted,
    at(point) {
      const normal = tilted ? point.fromTangentSpace(map?.(point) ?? vec3(0, 0, 1)) : undefined;
      return { weight: weight(point), roughness: roughness(point), normal };
    },
  };
}

function sheenOf(data: NonNullable<PbrMaterial["sheen"]>, inputs: MaterialInputs): Input<Layers["fibres"]> {
  const color = reflectance(inputs.color(data.color));
  const roughness = fraction(data.roughness, inputs);
  return (point) => ({ color: color(point), roughness: roughness(point) });
}

/** A coat dims the emission beneath it by what it reflects head-on. */
function emissionOf(
  { emission }: PbrMaterial,
  coat: Input<Float> | undefined,
  inputs: MaterialInputs,
): Shader["emission"] {
  if (emission === undefined || isBlack(emission.value)) return undefined;
  const radiance = inputs.color(emission);
  return {
    radiance: (point) => radiance(point).mul(coat?.(point).mul(COAT_REFLECTANCE).oneMinus() ?? 1),
    typical: typicalRadiance(emission),
  };
}
