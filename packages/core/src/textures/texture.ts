import {
  type Float,
  float,
  type HostFields,
  type Int,
  loadInt,
  type Module,
  polynomial,
  struct,
  type Vec3,
  vec3,
} from "@rayfarm/jit";
import type { Image, Texture } from "@rayfarm/scene/frame";
import type { Uv } from "../geometry/attributes.js";
import { ImageHeader } from "./image-store.js";

export const TextureRecord = struct({
  toU: "vec3",
  image: "int",
  toV: "vec3",
  /** 1 to blend between texels, 0 to take the nearest. */
  smooth: "float",
  even: "vec3",
  wrapU: "int",
  odd: "vec3",
  wrapV: "int",
});

const WRAP = { repeat: 0, clamp: 1, mirror: 2 };

export function textureFields(
  texture: Texture,
  images: ReadonlyMap<Image, number>,
): HostFields<typeof TextureRecord.fields> {
  const map = { toU: texture.uvTransform.slice(0, 3), toV: texture.uvTransform.slice(3) };
  if (texture.type === "checker") return { ...map, even: texture.even, odd: texture.odd };
  const { image, filter, wrapU, wrapV } = texture;
  return {
    ...map,
    image: images.get(image),
    smooth: Number(filter === "linear"),
    wrapU: WRAP[wrapU],
    wrapV: WRAP[wrapV],
  };
}

/** What decides a texture's code. */
export type TextureKind = "checker" | "linear" | "srgb";

export const kindOf = (texture: Texture): TextureKind =>
  texture.type === "checker" ? "checker" : texture.srgb ? "srgb" : "linear";

export interface Texel {
  rgb: Vec3;
  alpha: Float;
}

/** The curved part is a fit within 0.06%, exact at 1. */
function srgbToLinear(encoded: Float): Float {
  const curve = polynomial(encoded, [0.000892186, 0.033579701, 0.511505508, 0.693746968, -0.342179564, 0.102455201]);
  return encoded.le(0.04045).select(encoded.mul(1 / 12.92), curve.min(1));
}

/** The two texels around a coordinate, and the weight of the second. */
function neighbours(
  coordinate: Float,
  size: Int,
  wrap: Int,
  smooth: Float,
): { first: Int; second: Int; weight: Float } {
  const repeats = wrap.eq(WRAP.repeat);
  const mirrored = coordinate.sub(coordinate.mul(0.5).round().mul(2)).abs();
  const wrapped = repeats.select(coordinate.sub(coordinate.floor()), wrap.eq(WRAP.mirror).select(mirrored, coordinate));
  const position = wrapped.clamp(0, 1).mul(size.toFloat()).sub(smooth.mul(0.5));
  const [index, last] = [position.floor().toInt(), size.sub(1)];
  return {
    first: index.lt(0).select(repeats.select(last, 0), index.min(last)),
    second: index.lt(last).select(index.add(1), repeats.select(0, last)),
    weight: position.sub(position.floor()).mul(smooth),
  };
}

function lookUp(kind: TextureKind, record: Int, uv: Uv): Float[] {
  const texture = TextureRecord.at(record).read();
  const [u, v] = [texture.toU, texture.toV].map((row) => row.dot(vec3(uv.u, uv.v, 1)));
  if (kind === "checker") {
    const isEven = u.floor().toInt().add(v.floor().toInt()).and(1).eq(0);
    return [...texture.even.where(isEven, texture.odd).components, float(1).spread()];
  }
  const { width, height, channels } = ImageHeader.at(texture.image).read();
  const x = neighbours(u, width, texture.wrapU, texture.smooth);
  const y = neighbours(v, height, texture.wrapV, texture.smooth);
  const columns = [x.first, x.second].map((column) => column.mul(channels));
  const texels = [y.first, y.second].flatMap((row) => {
    const start = texture.image.add(row.mul(width.mul(channels)));
    return columns.map((column) => loadInt(start.add(column), ImageHeader.size));
  });
  const channel = (index: number): Float => {
    const [a, b, c, d] = texels.map((texel) => {
      const value = texel
        .shr(8 * index)
        .and(255)
        .toFloat()
        .mul(1 / 255);
      return kind === "srgb" && index < 3 ? srgbToLinear(value) : value;
    });
    return a.mix(b, x.weight).mix(c.mix(d, x.weight), y.weight);
  };
  return [channel(0), channel(1), channel(2), channels.eq(4).select(channel(3), 1)];
}

export type TextureReader = (kind: TextureKind, record: Int, uv: Uv) => Texel;

/** Each kind of look-up is one function of the module, however many materials call it. */
export function textureReader(module: Module): TextureReader {
  const functions = new Map<TextureKind, (record: Int, u: Float, v: Float) => Float[]>();
  return (kind, record, uv) => {
    const read =
      functions.get(kind) ??
      module.define(`${kind}Texture`, ["ints", "floats", "floats"], (at, u, v) => lookUp(kind, at, { u, v }));
    functions.set(kind, read);
    const [r, g, b, alpha] = read(record, uv.u, uv.v);
    return { rgb: vec3(r, g, b), alpha };
  };
}
