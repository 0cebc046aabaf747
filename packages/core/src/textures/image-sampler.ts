/** The images of shader graphs, filtered as Cycles filters them: before their transfer curve is undone. */
import {
  type Bool,
  callShared,
  computeWhere,
  type Float,
  float,
  type Int,
  loadInt,
  polynomial,
  pow,
  vec3,
  WORD,
} from "@rayfarm/jit";
import type { Image } from "@rayfarm/scene/frame";
import type { GraphImage } from "@rayfarm/scene/graph";
import type { Attachment } from "../shading/attachment.js";
import { ImageHeader } from "./image-store.js";
import { type Depth, srgbToLinear, texelAt } from "./texels.js";
import type { Texel } from "./texture.js";

export interface Filtering {
  interpolation: "linear" | "closest" | "cubic" | "smart";
  extension: "repeat" | "extend" | "clip" | "mirror";
  /** If not, the colour comes multiplied by alpha, as in Cycles when no link reads the alpha. */
  separatesAlpha: boolean;
}

/** (0, 0) is the image's bottom left. */
export type ImageSampler = (u: Float, v: Float, filtering: Filtering) => Texel;

/** What decides an image's code. */
export interface ImageFormat extends Omit<GraphImage, "tiles"> {
  /** None if the image is missing. */
  depths: Depth[];
  hasAlpha: boolean;
  isTiled: boolean;
}

/** UDIM tiles lie ten to a row. */
const [FIRST_TILE, TILES_ACROSS, TILE_ROWS] = [1001, 10, 100];

export function imageFormatOf({ tiles, colorSpace, alphaMode }: GraphImage): ImageFormat {
  const images = [...tiles.values()];
  const depths = [...new Set(images.map(({ depth = 8 }) => depth))].sort((a, b) => a - b);
  const hasAlpha = alphaMode !== "none" && images.some((image) => image.hasAlpha !== false);
  return { colorSpace, alphaMode, depths, hasAlpha, isTiled: images.length > 0 && !tiles.has(0) };
}

/** Its word is the address of the image, or of a table with that of each tile. */
export function imageAttachment({ tiles }: GraphImage): Attachment {
  return {
    images: [...tiles.values()],
    store(arena, addresses) {
      const addressOf = (image: Image | undefined): number => (image && addresses.get(image)) ?? 0;
      if (tiles.size === 0 || tiles.has(0)) return addressOf(tiles.get(0));
      const table = Array.from({ length: TILES_ACROSS * TILE_ROWS }, (_, index) =>
        addressOf(tiles.get(FIRST_TILE + index)),
      );
      const address = arena.allocate(table.length * WORD);
      arena.heap.ints.set(table, address / WORD);
      return address;
    },
  };
}

const MISSING = [1, 0, 1, 1];

/** The uniform cubic B-spline's four pieces. */
const SPLINE = [
  [1 / 6, -0.5, 0.5, -1 / 6],
  [2 / 3, 0, -1, 0.5],
  [1 / 6, 0.5, 0.5, -0.5],
  [0, 0, 0, 1 / 6],
];

/** The texels along one axis that a coordinate reads, each with its weight. */
function taps(
  coordinate: Float,
  size: Float,
  { interpolation, extension }: Filtering,
): { index: Int; weight: Float }[] {
  const position = coordinate
    .mul(size)
    .sub(interpolation === "closest" ? 0 : 0.5)
    .clamp(-8e6, 8e6);
  const [cell, t] = [position.floor(), position.sub(position.floor())];
  const weights =
    interpolation === "closest"
      ? [float(1)]
      : interpolation === "linear"
        ? [t.oneMinus(), t]
        : SPLINE.map((piece) => polynomial(t, piece));
  const period = size.mul(extension === "mirror" ? 2 : 1);
  const [inverse, last] = [period.reciprocal(), size.sub(1)];
  return weights.map((weight, tap) => {
    const place = cell.add(tap - (weights.length === 4 ? 1 : 0));
    const wrapped = place.sub(place.add(0.5).mul(inverse).floor().mul(period));
    const index =
      extension === "repeat" ? wrapped : extension === "mirror" ? wrapped.min(period.sub(1).sub(wrapped)) : place;
    return {
      index: index.min(last).max(0).toInt(),
      weight: extension === "clip" ? place.ge(0).and(place.le(last)).select(weight, 0) : weight,
    };
  });
}

const associates = ({ colorSpace, alphaMode }: ImageFormat): boolean =>
  colorSpace !== "non-color" && (alphaMode === "straight" || alphaMode === "premul");

function filtered(format: ImageFormat, depth: Depth, filtering: Filtering, image: Int, u: Float, v: Float): Float[] {
  const { width, height, channels } = ImageHeader.at(image).read();
  const stride = channels.mul(depth / 8);
  const columns = taps(u, width.toFloat(), filtering).map(({ index, weight }) => ({
    offset: index.mul(stride),
    weight,
  }));
  const multiplies = format.alphaMode === "straight" && associates(format);
  const weighted = (terms: { weight: Float; rgba: Float[] }[]): Float[] =>
    [0, 1, 2, 3].map((channel) =>
      terms.reduce((sum, { weight, rgba }) => sum.add(rgba[channel].mul(weight)), float(0)),
    );
  const texel = (pixel: Int): Float[] => {
    const [r, g, b, stored] = texelAt(pixel, depth);
    const alpha = format.hasAlpha ? channels.eq(4).select(stored, 1) : float(1);
    return [...vec3(r, g, b).mul(multiplies ? alpha : 1).components, alpha];
  };
  const rgba = weighted(
    taps(v, height.toFloat(), filtering).map(({ index, weight }) => {
      const start = image.add(height.sub(1).sub(index).max(0).mul(width.mul(stride)));
      return {
        weight,
        rgba: weighted(columns.map((column) => ({ ...column, rgba: texel(start.add(column.offset)) }))),
      };
    }),
  );
  return format.hasAlpha || filtering.extension === "clip" ? rgba : [...rgba.slice(0, 3), float(1)];
}

function tiled(format: ImageFormat, filtering: Filtering, table: Int, u: Float, v: Float): Float[] {
  const [column, row] = [u.floor(), v.floor()];
  const inside: Bool = column.ge(0).and(column.lt(TILES_ACROSS)).and(row.ge(0)).and(row.lt(TILE_ROWS));
  const image = loadInt(inside.select(table.add(row.mul(TILES_ACROSS).add(column).toInt().mul(WORD)), 0));
  const { depth } = ImageHeader.at(image).read("depth");
  return format.depths.reduce(
    (others, one) => {
      const isOne = depth.eq(one);
      const rgba = filtered(format, one, filtering, isOne.select(image, 0), u.sub(column), v.sub(row));
      return rgba.map((channel, index) => isOne.select(channel, others[index]));
    },
    MISSING.map((channel) => float(channel)),
  );
}

function lookUp(format: ImageFormat, filtering: Filtering, word: Int, u: Float, v: Float): Float[] {
  const [r, g, b, alpha] = format.isTiled
    ? tiled(format, filtering, word, u, v)
    : filtered(format, format.depths[0], filtering, word, u, v);
  const divides = filtering.separatesAlpha && associates(format);
  const rgb = vec3(r, g, b).mul(divides ? alpha.gt(0).select(alpha.reciprocal(), 1) : 1);
  const decode = (channel: Float): Float =>
    format.depths.includes(32)
      ? computeWhere(channel.gt(1), () => pow(channel.add(0.055).div(1.055), 2.4), srgbToLinear(channel))
      : srgbToLinear(channel);
  return [...(format.colorSpace === "srgb" ? rgb.map(decode) : rgb).components, alpha];
}

/** `word` is what `imageAttachment` stored. */
export function imageSampler(format: ImageFormat, word: Int): ImageSampler {
  return (u, v, filtering) => {
    const name = `image ${Object.values(format).join(" ")} ${Object.values(filtering).join(" ")}`;
    const [r, g, b, alpha] =
      format.depths.length === 0
        ? MISSING.map((channel) => float(channel))
        : callShared(name, [word.asFloat(), u, v], (at, x, y) => lookUp(format, filtering, at.bits(), x, y));
    return { rgb: vec3(r, g, b), alpha };
  };
}
