import * as z from "zod/mini";
import { _default as preset, object, optional } from "zod/mini";
import { amount, index, numbers, real } from "./values.js";

const uvTransform = object({
  offset: preset(numbers(2), [0, 0]),
  rotation: preset(real, 0),
  scale: preset(numbers(2), [1, 1]),
  texCoord: optional(index),
});

const textureInfo = object({
  index,
  texCoord: preset(index, 0),
  /** Of a normal map. */
  scale: preset(real, 1),
  extensions: optional(object({ KHR_texture_transform: optional(uvTransform) })),
});

const texture = optional(textureInfo);
const [zero, one] = [preset(real, 0), preset(real, 1)];
const [black, white, opaqueWhite] = [
  preset(numbers(3), [0, 0, 0]),
  preset(numbers(3), [1, 1, 1]),
  preset(numbers(4), [1, 1, 1, 1]),
];

export const materialExtensions = z.partial(
  object({
    KHR_materials_anisotropy: object({
      anisotropyStrength: zero,
      anisotropyRotation: zero,
      anisotropyTexture: texture,
    }),
    KHR_materials_clearcoat: object({
      clearcoatFactor: zero,
      clearcoatTexture: texture,
      clearcoatRoughnessFactor: zero,
      clearcoatRoughnessTexture: texture,
      clearcoatNormalTexture: texture,
    }),
    KHR_materials_diffuse_transmission: object({
      diffuseTransmissionFactor: zero,
      diffuseTransmissionTexture: texture,
      diffuseTransmissionColorFactor: white,
      diffuseTransmissionColorTexture: texture,
    }),
    KHR_materials_dispersion: object({ dispersion: zero }),
    KHR_materials_emissive_strength: object({ emissiveStrength: preset(amount, 1) }),
    KHR_materials_ior: object({ ior: preset(real, 1.5) }),
    KHR_materials_iridescence: object({
      iridescenceFactor: zero,
      iridescenceTexture: texture,
      iridescenceIor: preset(real, 1.3),
      iridescenceThicknessMinimum: preset(real, 100),
      iridescenceThicknessMaximum: preset(real, 400),
      iridescenceThicknessTexture: texture,
    }),
    KHR_materials_pbrSpecularGlossiness: object({
      diffuseFactor: opaqueWhite,
      diffuseTexture: texture,
      specularFactor: white,
      glossinessFactor: one,
      specularGlossinessTexture: texture,
    }),
    KHR_materials_sheen: object({
      sheenColorFactor: black,
      sheenColorTexture: texture,
      sheenRoughnessFactor: zero,
      sheenRoughnessTexture: texture,
    }),
    KHR_materials_specular: object({
      specularFactor: one,
      specularTexture: texture,
      specularColorFactor: white,
      specularColorTexture: texture,
    }),
    KHR_materials_transmission: object({ transmissionFactor: zero, transmissionTexture: texture }),
    KHR_materials_unlit: object({}),
    KHR_materials_volume: object({
      thicknessFactor: zero,
      // Exporters write the largest float, or null, for infinity.
      attenuationDistance: z.nullish(z.number()),
      attenuationColor: white,
    }),
  }),
);

export const materialSchema = object({
  name: z.catch(optional(z.string()), undefined),
  pbrMetallicRoughness: z.prefault(
    object({
      baseColorFactor: opaqueWhite,
      baseColorTexture: texture,
      metallicFactor: one,
      roughnessFactor: one,
      metallicRoughnessTexture: texture,
    }),
    {},
  ),
  normalTexture: texture,
  emissiveFactor: black,
  emissiveTexture: texture,
  alphaMode: preset(z.enum(["OPAQUE", "MASK", "BLEND"]), "OPAQUE"),
  alphaCutoff: preset(real, 0.5),
  doubleSided: preset(z.boolean(), false),
  extensions: preset(materialExtensions, {}),
});

export type GltfMaterial = z.output<typeof materialSchema>;
export type TextureInfo = z.output<typeof textureInfo>;
