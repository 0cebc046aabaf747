import type { NumberInputEntry, MaterialEntry, ColorInputEntry, TextureEntry } from "../description/material-schema.js";
import { toColor } from "../description/values.js";
import { PLACEHOLDER } from "../files/assets.js";
import type { ColorInput, Material, NumberInput, PbrMaterial, Texture } from "../frame.js";
import { convertGraph, type GraphFiles } from "../graph/convert.js";
import type { TextureImage } from "../images/texture.js";
import { cosDegrees, sinDegrees } from "../math/index.js";
import { imageTexture, ranged, volumeOf } from "../models/pbr.js";
import { getOrInsert } from "../cache.js";

const CHANNELS = { r: 0, g: 1, b: 2, a: 3 } as const;

/** Turns a scene file's materials into the tracer's. Those that are written alike become one object. */
export class Materials {
  private readonly byEntry = new WeakMap<MaterialEntry, Promise<Material>>();
  private readonly byText = new Map<string, Promise<Material>>();

  constructor(
    private readonly imageAt: (file: string) => Promise<TextureImage>,
    private readonly voxelsAt: GraphFiles["voxels"],
  ) {}

  get(entry: MaterialEntry): Promise<Material> {
    // Each frame of a simulation has a material of its own, which must not keep that frame's voxels.
    const hasVoxels = (): boolean =>
      entry.type === "nodes" && Object.values(entry.nodes).some(({ type }) => type === "voxel-grid");
    return getOrInsert(this.byEntry, entry, () =>
      hasVoxels() ? this.convert(entry) : getOrInsert(this.byText, JSON.stringify(entry), () => this.convert(entry)),
    );
  }

  private async convert(entry: MaterialEntry): Promise<Material> {
    switch (entry.type) {
      case "lambertian":
      case "unlit":
        return { type: entry.type, color: await this.color(entry.color) };
      case "metal":
        return { ...entry, color: await this.color(entry.color) };
      case "glass":
        return { ...entry, color: await this.color(entry.color), roughness: await this.number(entry.roughness) };
      case "emissive":
        return { type: "emissive", color: await this.color(entry.color, entry.intensity) };
      case "shadow-catcher":
        return entry;
      case "volume":
        return { ...entry, color: toColor(entry.color), emission: toColor(entry.emission) };
      case "hair":
        return {
          ...entry,
          color: await this.color(entry.color ?? 1),
          melanin: await this.number(entry.melanin ?? (entry.color === undefined ? 0.65 : 0)),
          redness: await this.number(entry.redness),
          roughness: await this.number(entry.roughness),
          radialRoughness: await this.number(entry.radialRoughness),
          coat: await this.number(entry.coat),
          tilt: (entry.tilt * Math.PI) / 180,
        };
      case "pbr":
        return this.pbr(entry);
      case "nodes":
        return convertGraph(entry, { image: this.imageAt, voxels: this.voxelsAt });
    }
  }

  private async pbr(entry: Extract<MaterialEntry, { type: "pbr" }>): Promise<PbrMaterial> {
    const material: PbrMaterial = {
      type: "pbr",
      color: await this.color(entry.color),
      metallic: await this.number(entry.metallic),
      roughness: await this.number(entry.roughness),
      ior: entry.ior,
      specular: await this.number(entry.specular),
      specularColor: await this.color(entry.specularColor),
    };
    const { normalMap, emission, opacity, transmission, clearcoat, sheen, anisotropy } = entry;
    const normals = normalMap && (await this.texture(normalMap, false));
    if (normals && !("image" in normals && normals.image === PLACEHOLDER))
      material.normalMap = { texture: normals, scale: entry.normalScale };
    if (emission) material.emission = await this.color(emission, entry.emissionIntensity);
    if (opacity !== undefined)
      material.opacity = { alpha: await this.number(opacity, true), cutoff: entry.alphaCutoff };
    if (transmission) {
      material.transmission = await this.number(transmission);
      if (!entry.thin) material.volume = volumeOf(toColor(entry.attenuationColor), entry.attenuationDistance);
      if (!entry.thin && entry.dispersion) material.dispersion = entry.dispersion;
    }
    if (entry.diffuseTransmission) {
      const color = await this.color(entry.diffuseTransmissionColor ?? entry.color);
      material.diffuseTransmission = { weight: await this.number(entry.diffuseTransmission), color };
    }
    if (entry.iridescence) {
      const map = await this.number(entry.iridescenceThicknessMap ?? 1);
      const thickness = ranged(map, entry.iridescenceThicknessMin, entry.iridescenceThickness);
      material.iridescence = { weight: await this.number(entry.iridescence), ior: entry.iridescenceIor, thickness };
    }
    if (entry.subsurface)
      material.subsurface = { weight: await this.number(entry.subsurface), radius: toColor(entry.subsurfaceRadius) };
    if (clearcoat) {
      const roughness = await this.number(entry.clearcoatRoughness);
      material.clearcoat = { weight: await this.number(clearcoat), roughness };
    }
    if (sheen) material.sheen = { color: await this.color(sheen), roughness: await this.number(entry.sheenRoughness) };
    if (anisotropy) {
      const degrees = entry.anisotropyRotation;
      material.anisotropy = { strength: anisotropy, direction: [cosDegrees(degrees), sinDegrees(degrees)] };
    }
    return material;
  }

  private async color(entry: ColorInputEntry, factor = 1): Promise<ColorInput> {
    if (typeof entry !== "object" || !("type" in entry)) return { value: toColor(entry, factor) };
    return { value: toColor(factor), texture: await this.texture(entry, true) };
  }

  private async number(entry: NumberInputEntry, prefersAlpha = false): Promise<NumberInput> {
    if (typeof entry === "number") return { value: entry };
    const texture = await this.texture(entry, false);
    if (entry.type !== "image") return { value: 1, texture, channel: 0 };
    const channel = entry.channel ?? (prefersAlpha && (await this.imageAt(entry.file)).hasAlpha ? "a" : "r");
    return { value: 1, texture, channel: CHANNELS[channel] };
  }

  private async texture(entry: TextureEntry, isColor: boolean): Promise<Texture> {
    const { repeat = entry.type === "checker" ? 8 : 1, offset } = entry;
    const [u, v] = typeof repeat === "number" ? [repeat, repeat] : repeat;
    const uvTransform = [u, 0, offset[0], 0, v, offset[1]];
    if (entry.type === "checker") {
      return { type: "checker", even: toColor(entry.even), odd: toColor(entry.odd), uvSet: 0, uvTransform };
    }
    const texture = imageTexture(await this.imageAt(entry.file), entry.transfer ? entry.transfer === "srgb" : isColor);
    return { ...texture, uvTransform, wrapU: entry.wrap, wrapV: entry.wrap, filter: entry.filter };
  }
}
