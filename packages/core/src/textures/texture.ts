import { callShared, type Float, float, type Int, struct, variable, type Vec3, vec3, when } from "@rayfarm/jit";
import type { Texture } from "@rayfarm/scene/frame";
import type { Uv } from "../geometry/attributes.js";
import type { Attachment } from "../shading/attachment.js";
import { ImageHeader } from "./image-store.js";
import { type Depth, srgbToLinear, texelAt } from "./texels.js";

const TextureRecord = struct({
  toU: "vec3",
  image: "int",
  toV: "vec3",
  /** 1 to blend between texels, 0 to take the nearest. */
  smooth: "float",
  even: "vec3",
  wrapU: "int",
  odd: "vec3",
  wrapV: "int",
  /** Its place in `KINDS`, plus 1. */
  kind: "int",
  uvSet: "int",
});

const WRAP = { repeat: 0, clamp: 1, mirror: 2 };

/** What decides a texture's code. */
const KINDS = ["checker", "linear 8", "srgb 8", "linear 16", "srgb 16", "linear 32"] as const;
type TextureKind = (typeof KINDS)[number];

/** Floats are always linear. */
export function kindOf(texture: Texture): TextureKind {
  if (texture.type === "checker") return "checker";
  const { depth = 8 } = texture.image;
  return depth === 32 ? "linear 32" : `${texture.srgb ? "srgb" : "linear"} ${depth}`;
}

export function textureAttachment(texture: Texture): Attachment {
  return {
    images: texture.type === "image" ? [texture.image] : [],
    store(arena, images) {
      const address = arena.allocate(TextureRecord.size);
      const { uvTransform, uvSet } = texture;
      const common = {
        toU: uvTransform.slice(0, 3),
        toV: uvTransform.slice(3),
        uvSet,
        kind: KINDS.indexOf(kindOf(texture)) + 1,
      };
      const own =
        texture.type === "checker"
          ? { even: texture.even, odd: texture.odd }
          : {
              image: images.get(texture.image),
              smooth: Number(texture.filter === "linear"),
              wrapU: WRAP[texture.wrapU],
              wrapV: WRAP[texture.wrapV],
            };
      TextureRecord.write(arena.heap, address, { ...common, ...own });
      return address;
    },
  };
}

export interface Texel {
  rgb: Vec3;
  alpha: Float;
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
  const depth = Number(kind.split(" ")[1]) as Depth;
  const stride = channels.mul(depth / 8);
  const columns = [x.first, x.second].map((column) => column.mul(stride));
  const texels = [y.first, y.second].flatMap((row) => {
    const start = texture.image.add(row.mul(width.mul(stride)));
    return columns.map((column) => texelAt(start.add(column), depth));
  });
  const channel = (index: number): Float => {
    const [a, b, c, d] = texels.map((texel) =>
      kind.startsWith("srgb") && index < 3 ? srgbToLinear(texel[index]) : texel[index],
    );
    return a.mix(b, x.weight).mix(c.mix(d, x.weight), y.weight);
  };
  return [channel(0), channel(1), channel(2), channels.eq(4).select(channel(3), 1)];
}

const texelOf = ([r, g, b, alpha]: readonly Float[]): Texel => ({ rgb: vec3(r, g, b), alpha });

/** Each kind of look-up is one function of the module, however many materials call it. */
export function readTexture(kind: TextureKind, record: Int, { u, v }: Uv): Texel {
  return texelOf(
    callShared(`${kind} texture`, [record.asFloat(), u, v], (at, x, y) => lookUp(kind, at.bits(), { u: x, v: y })),
  );
}

/** For lanes whose textures may be of any kind. Those whose `record` is 0 have none, and read white. */
export function readAnyTexture(record: Int, [first, second]: readonly Uv[]): Texel {
  const lookUpAny = (at: Float, u0: Float, v0: Float, u1: Float, v1: Float): Float[] => {
    const [rgb, alpha] = [variable(vec3(1)), variable(float(1))];
    when(at.bits().ne(0), () => {
      const { kind, uvSet } = TextureRecord.at(at.bits()).read("kind", "uvSet");
      const uv = { u: uvSet.eq(0).select(u0, u1), v: uvSet.eq(0).select(v0, v1) };
      KINDS.forEach((name, index) => {
        const isThis = kind.eq(index + 1);
        when(isThis, () => {
          const texel = readTexture(name, isThis.select(at.bits(), 0), uv);
          rgb.set(texel.rgb);
          alpha.set(texel.alpha);
        });
      });
    });
    return [...rgb.get().components, alpha.get()];
  };
  return texelOf(callShared("any texture", [record.asFloat(), first.u, first.v, second.u, second.v], lookUpAny));
}
