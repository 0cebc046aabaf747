import type { Color, Image, NumberInput, PbrMaterial, Texture } from "../frame.js";
import { log } from "../math/index.js";

/** Grey plastic: what a model with no material is made of, and what other materials start from. */
export const PLAIN: PbrMaterial = {
  type: "pbr",
  color: { value: [0.6, 0.6, 0.6] },
  metallic: { value: 0 },
  roughness: { value: 0.5 },
  ior: 1.5,
  specular: { value: 1 },
  specularColor: { value: [1, 1, 1] },
};

/** The same, to show vertex colours as they are. */
export const PLAIN_WHITE: PbrMaterial = { ...PLAIN, color: { value: [1, 1, 1] } };

export const isBlack = (color: Color): boolean => color.every((channel) => channel === 0);

/** The solid in which white light turns into `color` over `distance`, by Beer's law. */
export function volumeOf(color: Color, distance: number): NonNullable<PbrMaterial["volume"]> {
  const [r, g, b] = color.map((channel) => (0 - log(Math.max(channel, 1e-9))) / Math.max(distance, 1e-12));
  return { absorption: [r, g, b] };
}

/** From `low` to `high` as the map's texture goes from 0 to 1; without a texture, `high`. */
export function ranged(map: NumberInput, low: number, high: number): NumberInput {
  return map.texture ? { ...map, value: high - low, offset: low } : { value: high };
}

/** A texture that covers the first UV set once. As a colour, it is in the colours that its file declares. */
export function imageTexture(
  file: Image & { colorManaged?: Image },
  isColor: boolean,
): Extract<Texture, { type: "image" }> {
  const image = (isColor && file.colorManaged) || file;
  const srgb = isColor && image.depth !== 32;
  const uvTransform = [1, 0, 0, 0, 1, 0];
  return { type: "image", image, srgb, uvSet: 0, uvTransform, wrapU: "repeat", wrapV: "repeat", filter: "linear" };
}
