/** Runs a material's definition, and takes down what it asks for: its record's words, and what decides its code. */
import { type Float, float, type Int, ROW, struct, type Vec3, vec3, WORD } from "@rayfarm/jit";
import type { Color, ColorInput, NormalMap, NumberInput, Texture } from "@rayfarm/scene/frame";
import type { Attributes } from "../geometry/attributes.js";
import type { Input, MaterialInputs, SurfacePoint } from "../materials/material.js";
import { kindOf, type Texel, type TextureReader } from "../textures/texture.js";

const RecordRow = struct({ a: "int", b: "int", c: "int", d: "int" });

/** Points of surfaces whose materials share their code. What no input asks for leaves no code behind. */
export class MaterialPoint implements SurfacePoint {
  readonly vertexColor: Vec3;
  readonly vertexAlpha: Float;
  readonly words: Int[] = [];
  readonly #texels = new Map<number, Texel>();

  constructor(
    records: Int,
    recordBytes: number,
    readonly attributes: Attributes,
    readonly sight: Vec3,
    readonly readTexture: TextureReader,
  ) {
    this.vertexColor = attributes.vertexColor;
    this.vertexAlpha = attributes.vertexAlpha;
    for (let row = 0; row < recordBytes; row += ROW)
      this.words.push(...Object.values(RecordRow.at(records, row).read()));
  }

  texel(word: number, texture: Texture): Texel {
    const texel =
      this.#texels.get(word) ?? this.readTexture(kindOf(texture), this.words[word], this.attributes.uv[texture.uvSet]);
    this.#texels.set(word, texel);
    return texel;
  }
}

function sameTexture(a: Texture, b: Texture): boolean {
  const settings = (texture: Texture): string => JSON.stringify({ ...texture, image: undefined });
  return a === b || (a.type === "image" && b.type === "image" && a.image === b.image && settings(a) === settings(b));
}

export class RecordingInputs implements MaterialInputs {
  /** The material's record: numbers, and textures, whose records' addresses go there. */
  readonly words: (number | Texture)[] = [];
  /** Materials with equal signatures can share their code. */
  signature = "";
  /** The UV set that tangents follow, where a mesh has none of its own. */
  tangentUvSet = 0;

  get recordBytes(): number {
    return Math.ceil((this.words.length * WORD) / ROW) * ROW;
  }

  choice<T extends boolean | string>(value: T): T {
    this.signature += `${value} `;
    return value;
  }

  #value(value: number): Input<Float> {
    const constant = value === 0 || value === 1;
    this.choice(constant ? String(value) : "x");
    if (constant) return () => float(value);
    const word = this.words.push(value) - 1;
    return (point) => (point as MaterialPoint).words[word].asFloat();
  }

  texture(texture: Texture): Input<Texel> {
    const known = this.words.findIndex((word) => typeof word !== "number" && sameTexture(word, texture));
    const word = known >= 0 ? known : this.words.push(texture) - 1;
    this.choice(`${kindOf(texture)}:${word}:${texture.uvSet}`);
    return (point) => (point as MaterialPoint).texel(word, texture);
  }

  number(input: number | NumberInput): Input<Float> {
    const {
      value,
      texture,
      channel = 0,
      offset = 0,
    } = typeof input === "number" ? ({ value: input } as NumberInput) : input;
    if (texture === undefined || value === 0) return this.#value(texture === undefined ? value + offset : offset);
    this.choice(`channel${channel}`);
    const [factor, shift, texel] = [this.#value(value), this.#value(offset), this.texture(texture)];
    return (point) =>
      [...texel(point).rgb.components, texel(point).alpha][channel].mul(factor(point)).add(shift(point));
  }

  color(input: Color | ColorInput): Input<Vec3> {
    const { value, texture } = "value" in input ? input : ({ value: input } as ColorInput);
    // All three are constants or none is, or each pure hue would get code of its own.
    const plain = value.every((part) => part === value[0]) && (value[0] === 0 || value[0] === 1);
    const first = this.choice(plain) ? -1 : this.words.push(...value) - 3;
    const grey = plain ? this.#value(value[0]) : undefined;
    const texel = texture && this.texture(texture);
    return (point) => {
      const word = (index: number): Float => (point as MaterialPoint).words[first + index].asFloat();
      const factor = grey === undefined ? vec3(word(0), word(1), word(2)) : vec3(grey(point));
      return texel === undefined ? factor : factor.mul(texel(point).rgb);
    };
  }

  normalMap({ texture, scale }: NormalMap): Input<Vec3> {
    this.tangentUvSet = texture.uvSet;
    const [texel, strength] = [this.texture(texture), this.#value(scale)];
    return (point) =>
      texel(point)
        .rgb.mul(2)
        .sub(1)
        .mul(vec3(strength(point), strength(point), 1));
  }
}
