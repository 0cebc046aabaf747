import type {
  Color,
  ColorInput,
  Image,
  Material,
  NormalMap,
  NumberInput,
  Opacity,
  PbrMaterial,
  Texture,
  Wrap,
} from "../../frame.js";
import { LIMITS } from "../../limits.js";
import { clamp, cos, scale, sin } from "../../math/index.js";
import { isBlack, ranged, volumeOf } from "../pbr.js";
import type { GltfFile } from "./file.js";
import { materialSchema, type GltfMaterial, type TextureInfo } from "./material-schema.js";

const NEAREST = 9728;
const WRAPS: Record<number, Wrap | undefined> = { 33_071: "clamp", 33_648: "mirror" };

export interface ConvertedMaterial {
  material: Material;
  /** The TEXCOORD set that the material calls `uv1`, if it uses one besides the first. */
  secondUvSet?: number;
}

/** `imageAt` is asked for just the images that bear on the picture. Without a source, gives glTF's default. */
export function convertMaterial(
  file: GltfFile,
  source: GltfMaterial | undefined,
  imageAt: (index: number) => Image | undefined,
): ConvertedMaterial {
  const inputs = new Inputs(file, imageAt);
  const material = convert(source ?? materialSchema.parse({}), inputs);
  return { material, secondUvSet: inputs.secondUvSet };
}

function convert(source: GltfMaterial, inputs: Inputs): Material {
  const { pbrMetallicRoughness: base, extensions } = source;
  const glossy = extensions.KHR_materials_pbrSpecularGlossiness;
  const [factor, baseTexture] = glossy
    ? [glossy.diffuseFactor, glossy.diffuseTexture]
    : [base.baseColorFactor, base.baseColorTexture];
  const color = inputs.color(factor, baseTexture);
  const opacity: Opacity | undefined =
    source.alphaMode === "OPAQUE"
      ? undefined
      : {
          alpha: {
            value: clamp(factor[3], 0, 1),
            texture: color.texture ?? inputs.texture(baseTexture, true),
            channel: 3,
          },
          cutoff: source.alphaMode === "MASK" ? source.alphaCutoff : undefined,
        };
  if (extensions.KHR_materials_unlit) return { type: "unlit", color, opacity, singleSided: !source.doubleSided };

  const emission = inputs.color(source.emissiveFactor, source.emissiveTexture, LIMITS.magnitude);
  const strength = extensions.KHR_materials_emissive_strength?.emissiveStrength ?? 1;
  emission.value = scale(emission.value, Math.max(strength, 0));
  // Without its texture, the whole surface would shine.
  const emits = !isBlack(emission.value) && (emission.texture !== undefined || !source.emissiveTexture);
  return {
    type: "pbr",
    color,
    opacity,
    normalMap: inputs.normalMap(source.normalTexture),
    emission: emits ? emission : undefined,
    ...reflection(source, inputs),
    ...layers(extensions, inputs),
    // The specification has a solid's boundary seen from both sides.
    singleSided: !source.doubleSided && !extensions.KHR_materials_volume?.thicknessFactor,
  };
}

type Reflection = Pick<PbrMaterial, "metallic" | "roughness" | "ior" | "specular" | "specularColor">;

function reflection({ pbrMetallicRoughness: base, extensions }: GltfMaterial, inputs: Inputs): Reflection {
  const glossy = extensions.KHR_materials_pbrSpecularGlossiness;
  if (glossy) {
    const gloss = inputs.number(glossy.glossinessFactor, glossy.specularGlossinessTexture, 3);
    return {
      metallic: { value: 0 },
      roughness: gloss.texture ? { ...gloss, value: -gloss.value, offset: 1 } : { value: 1 - gloss.value },
      ior: 1000,
      specular: { value: 1 },
      specularColor: inputs.color(glossy.specularFactor, glossy.specularGlossinessTexture),
    };
  }
  const specular = extensions.KHR_materials_specular;
  const ior = extensions.KHR_materials_ior?.ior ?? 1.5;
  return {
    metallic: inputs.number(base.metallicFactor, base.metallicRoughnessTexture, 2),
    roughness: inputs.number(base.roughnessFactor, base.metallicRoughnessTexture, 1),
    // 0 stands for infinity.
    ior: ior === 0 ? 1000 : clamp(ior, 1, 1000),
    specular: inputs.number(specular?.specularFactor ?? 1, specular?.specularTexture, 3),
    specularColor: inputs.color(specular?.specularColorFactor ?? [1, 1, 1], specular?.specularColorTexture, 1000),
  };
}

function layers(extensions: GltfMaterial["extensions"], inputs: Inputs): Partial<PbrMaterial> {
  const {
    KHR_materials_transmission: transmission,
    KHR_materials_volume: volume,
    KHR_materials_diffuse_transmission: leaf,
    KHR_materials_dispersion: prism,
    KHR_materials_iridescence: film,
    KHR_materials_clearcoat: coat,
    KHR_materials_sheen: sheen,
    KHR_materials_anisotropy: anisotropy,
  } = extensions;
  const result: Partial<PbrMaterial> = {};
  if (transmission && transmission.transmissionFactor > 0) {
    result.transmission = inputs.number(transmission.transmissionFactor, transmission.transmissionTexture, 0);
  }
  if (leaf && leaf.diffuseTransmissionFactor > 0) {
    result.diffuseTransmission = {
      weight: inputs.number(leaf.diffuseTransmissionFactor, leaf.diffuseTransmissionTexture, 3),
      color: inputs.color(leaf.diffuseTransmissionColorFactor, leaf.diffuseTransmissionColorTexture),
    };
  }
  if ((result.transmission ?? result.diffuseTransmission) && volume && volume.thicknessFactor > 0) {
    result.volume = volumeOf(inputs.color(volume.attenuationColor).value, volume.attenuationDistance || Infinity);
    if (result.transmission && prism && prism.dispersion > 0) result.dispersion = Math.min(prism.dispersion, 100);
  }
  if (film && film.iridescenceFactor > 0) {
    const map = inputs.number(1, film.iridescenceThicknessTexture, 1);
    result.iridescence = {
      weight: inputs.number(film.iridescenceFactor, film.iridescenceTexture, 0),
      ior: clamp(film.iridescenceIor, 1, 10),
      thickness: ranged(map, film.iridescenceThicknessMinimum, film.iridescenceThicknessMaximum),
    };
  }
  if (coat && coat.clearcoatFactor > 0) {
    result.clearcoat = {
      weight: inputs.number(coat.clearcoatFactor, coat.clearcoatTexture, 0),
      roughness: inputs.number(coat.clearcoatRoughnessFactor, coat.clearcoatRoughnessTexture, 1),
      normalMap: inputs.normalMap(coat.clearcoatNormalTexture),
    };
  }
  if (sheen?.sheenColorFactor.some((channel) => channel > 0)) {
    result.sheen = {
      color: inputs.color(sheen.sheenColorFactor, sheen.sheenColorTexture),
      roughness: inputs.number(sheen.sheenRoughnessFactor, sheen.sheenRoughnessTexture, 3),
    };
  }
  if (anisotropy && anisotropy.anisotropyStrength > 0) {
    result.anisotropy = {
      strength: Math.min(anisotropy.anisotropyStrength, 1),
      direction: [cos(anisotropy.anisotropyRotation), sin(anisotropy.anisotropyRotation)],
      texture: inputs.texture(anisotropy.anisotropyTexture, false),
    };
  }
  return result;
}

/** Makes one material's inputs. Factors are brought into range, and a texture times zero is dropped. */
class Inputs {
  secondUvSet?: number;

  constructor(
    private readonly file: GltfFile,
    private readonly imageAt: (index: number) => Image | undefined,
  ) {}

  color(factor: number[], info?: TextureInfo, most = 1): ColorInput {
    const value: Color = [clamp(factor[0], 0, most), clamp(factor[1], 0, most), clamp(factor[2], 0, most)];
    return { value, texture: isBlack(value) ? undefined : this.texture(info, true) };
  }

  number(factor: number, info: TextureInfo | undefined, channel: NumberInput["channel"]): NumberInput {
    const value = clamp(factor, 0, 1);
    const texture = value > 0 ? this.texture(info, false) : undefined;
    return texture ? { value, texture, channel } : { value };
  }

  normalMap(info?: TextureInfo): NormalMap | undefined {
    const texture = this.texture(info, false);
    return info && texture && { texture, scale: info.scale };
  }

  texture(info: TextureInfo | undefined, srgb: boolean): Texture | undefined {
    if (!info) return undefined;
    const texture = this.file.get("textures", info.index);
    // KTX2 is the most lossy of them, so its fallback is the better image.
    const { EXT_texture_webp: webp, KHR_texture_basisu: ktx2 } = texture.extensions ?? {};
    const source = webp?.source ?? texture.source ?? ktx2?.source;
    if (source === undefined) {
      this.file.warn(`textures[${info.index}] has no PNG, JPEG, WebP or KTX2 image, and is left out.`);
      return undefined;
    }
    const image = this.imageAt(source);
    if (!image) return undefined;
    const sampler = texture.sampler === undefined ? {} : this.file.get("samplers", texture.sampler);
    const transform = info.extensions?.KHR_texture_transform;
    const { offset = [0, 0], rotation = 0, scale: [u, v] = [1, 1], texCoord = info.texCoord } = transform ?? {};
    if (texCoord > 0 && texCoord !== (this.secondUvSet ??= texCoord)) {
      this.file.warn(`a material uses more than two UV sets; TEXCOORD_${this.secondUvSet} stands in for the rest.`);
    }
    const [c, s] = [cos(rotation), sin(rotation)];
    return {
      type: "image",
      image,
      srgb,
      uvSet: texCoord > 0 ? 1 : 0,
      uvTransform: [c * u, s * v, offset[0], 0 - s * u, c * v, offset[1]],
      wrapU: WRAPS[sampler.wrapS ?? 0] ?? "repeat",
      wrapV: WRAPS[sampler.wrapT ?? 0] ?? "repeat",
      filter: sampler.magFilter === NEAREST ? "nearest" : "linear",
    };
  }
}
