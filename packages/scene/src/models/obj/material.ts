import type { Assets } from "../../files/assets.js";
import type { Color, ColorInput, Image, NumberInput, PbrMaterial, Texture } from "../../frame.js";
import { asNormalMap } from "../../images/bump.js";
import type { TextureImage } from "../../images/texture.js";
import { LIMITS } from "../../limits.js";
import { clamp } from "../../math/index.js";
import { getOrInsert } from "../../cache.js";
import { imageTexture, isBlack, PLAIN } from "../pbr.js";
import type { MtlMap, MtlMaterial } from "./mtl.js";

const WHITE: Color = [1, 1, 1];
/** For `-imfchan`. Its luminance is read as green, which is most of it. */
const CHANNELS = new Map<string | undefined, NumberInput["channel"]>([
  ["r", 0],
  ["g", 1],
  ["b", 2],
  ["m", 3],
  ["a", 3],
  ["l", 1],
]);
const normalMaps = new WeakMap<Image, Image>();

/** The nearest physical material to an MTL one, which is Phong's model with optional PBR statements. */
export async function convertMtl(source: MtlMaterial, assets: Assets): Promise<PbrMaterial> {
  const { library, isFromBlender, numbers } = source;
  const maps = new Map([...source.maps].filter(([, { path }]) => !assets.isMissing(assets.nameOf(library, path))));
  const images = new Map<string, TextureImage>();
  for (const [keyword, { path }] of maps) images.set(keyword, await assets.image(assets.nameOf(library, path)));

  const number = (keyword: string, least = 0, most = 1): number | undefined => {
    const value = numbers.get(keyword)?.[0];
    return value === undefined ? undefined : clamp(value, least, most);
  };
  const color = (keyword: string, most = 1): Color | undefined => {
    const written = numbers.get(keyword) ?? [];
    const white = most === 1 && written.every(Number.isInteger) && written.some((channel) => channel > 10) ? 255 : 1;
    const [r, g = r, b = g] = written.map((channel) => clamp(channel / white, 0, most));
    return r === undefined ? undefined : [r, g, b];
  };
  const texture = (
    keyword: string,
    srgb: boolean,
    image: Image | undefined = images.get(keyword),
  ): Texture | undefined => {
    const map = maps.get(keyword);
    return map && image && mapped(image, map, srgb);
  };
  /** Maya and others write black beside a texture, and mean the texture alone. */
  const colorInput = (keyword: string, fallback: Color, most = 1): ColorInput => {
    const [value, map] = [color(keyword, most), texture(`map_${keyword}`, true)];
    const isUnset = !value || (isBlack(value) && source.maps.has(`map_${keyword}`));
    return map ? { value: isUnset ? WHITE : value, texture: map } : { value: isUnset ? fallback : value };
  };
  const channelOf = (keyword: string, fallback: 0 | 3 = 0): NumberInput["channel"] =>
    CHANNELS.get(maps.get(keyword)?.options.get("-imfchan")?.[0].toLowerCase()) ?? fallback;
  const numberInput = (keyword: string, fallback: number): NumberInput => {
    const map = texture(`map_${keyword}`, false);
    return map
      ? { value: 1, texture: map, channel: channelOf(`map_${keyword}`) }
      : { value: number(keyword) ?? fallback };
  };

  const illumination = number("illum", 0, 10) ?? 2;
  const shininess = number("ns", 0, 1000);
  const specular = colorInput("ks", [0.5, 0.5, 0.5]);
  const material: PbrMaterial = {
    ...PLAIN,
    color: colorInput("kd", PLAIN.color.value),
    // Blender marks a metal with `illum 3`, and writes its metalness as `Ka`.
    metallic: numberInput("pm", isFromBlender && illumination === 3 ? (number("ka") ?? 1) : 0),
    // The inverse of what Blender's exporter does to a roughness, as is the doubling of Ks.
    roughness: numberInput("pr", shininess === undefined ? 0.5 : 1 - Math.sqrt(shininess / 1000)),
    specular: { value: illumination < 2 ? 0 : Math.min(1, 2 * Math.max(...specular.value)) },
    specularColor: { value: WHITE, texture: specular.texture },
  };
  const ior = number("ni", 1, 10) ?? 1;
  if (ior > 1) material.ior = ior;

  const emission = colorInput("ke", [0, 0, 0], LIMITS.magnitude);
  const lacksMask = source.maps.has("map_ke") && !maps.has("map_ke");
  if (!isBlack(emission.value) && !lacksMask) material.emission = emission;

  const bumpKeyword = maps.has("norm") ? "norm" : "bump";
  const bump = images.get(bumpKeyword);
  const normals =
    bump &&
    texture(
      bumpKeyword,
      false,
      getOrInsert(normalMaps, bump, () => asNormalMap(bump)),
    );
  if (normals) material.normalMap = { texture: normals, scale: option(maps.get(bumpKeyword), "-bm", 0, 1) };

  const coat = number("pc") ?? 0;
  if (coat > 0) material.clearcoat = { weight: { value: coat }, roughness: { value: number("pcr") ?? 0 } };
  const sheen = color("ps");
  if (sheen && !isBlack(sheen)) material.sheen = { color: { value: sheen }, roughness: { value: 0.5 } };

  // `d` rules over `Tr`. Alone, `Tr 1` would be invisible: MeshLab writes it to mean opaque.
  const transparency = number("tr") ?? 0;
  const filter = color("tf");
  const isTinted = filter !== undefined && Math.max(...filter) - Math.min(...filter) > 0.02;
  // Maya writes neither, but its opacity as a grey `Tf` under `illum 4`. Others write 0 there for none.
  const mayaOpacity = illumination === 4 && !isTinted && !isFromBlender ? filter?.[0] : undefined;
  const alpha = number("d") ?? (transparency > 0 && transparency < 1 ? 1 - transparency : mayaOpacity || 1);
  // 3ds Max names the colour map here too, whether or not it has alpha.
  const mask = images.get("map_d");
  const isColorMap = mask === images.get("map_kd") && !mask?.hasAlpha && !maps.get("map_d")?.options.has("-imfchan");
  const cutout = isColorMap ? undefined : texture("map_d", false);
  const isDark = Math.max(...material.color.value) < 0.1 && !material.color.texture;
  if (illumination === 6 || illumination === 7) {
    // These two models refract. Maya and Blender write 4 and 9 for materials that do not.
    if (alpha < 1 || isDark || (filter && !isBlack(filter))) {
      // Some files give a dark grey `Tf` as the share that is lost.
      const isFiltered = filter && (isTinted || (filter[0] > 0.2 && filter[0] < 1));
      const tint = isFiltered ? { value: filter } : isDark ? { value: WHITE } : material.color;
      return { ...material, color: tint, specular: { value: 1 }, transmission: { value: 1 }, volume: CLEAR };
    }
  }
  // A coloured filter without refraction is a thin pane. Blender's `Tf` is its transmission.
  if (isTinted && (illumination === 4 || illumination === 9 || alpha < 1) && !cutout) {
    return { ...material, color: { value: filter }, transmission: { value: 1 } };
  }
  if (isFromBlender && numbers.has("pr") && filter && filter[0] > 0)
    return { ...material, transmission: { value: filter[0] }, volume: CLEAR };
  if (
    [3, 5, 8].includes(illumination) &&
    !isFromBlender &&
    isDark &&
    !numbers.has("pm") &&
    Math.max(...specular.value) > 0.5
  ) {
    return { ...material, color: specular, metallic: { value: 1 } };
  }
  if (cutout)
    material.opacity = {
      alpha: { value: alpha || 1, texture: cutout, channel: channelOf("map_d", mask?.hasAlpha ? 3 : 0) },
    };
  else if (alpha < 1 && (alpha > 0 || !source.maps.has("map_d"))) material.opacity = { alpha: { value: alpha } };
  return material;
}

const CLEAR = { absorption: [0, 0, 0] } as const;

function option(map: MtlMap | undefined, name: string, index: number, fallback: number): number {
  const value = Number(map?.options.get(name)?.[index]);
  return Math.abs(value) <= LIMITS.magnitude ? value : fallback;
}

/** MTL's scale and offset act on a v that is 0 at the image's bottom. */
function mapped(image: Image, map: MtlMap, srgb: boolean): Texture {
  const [scaleU, scaleV] = [option(map, "-s", 0, 1), option(map, "-s", 1, 1)];
  const uvTransform = [scaleU, 0, option(map, "-o", 0, 0), 0, scaleV, 1 - scaleV - option(map, "-o", 1, 0)];
  const wrap = map.options.get("-clamp")?.[0] === "on" ? "clamp" : "repeat";
  return { ...imageTexture(image, srgb), uvTransform, wrapU: wrap, wrapV: wrap };
}
