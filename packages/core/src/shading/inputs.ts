/** Runs a material's definition, and takes down the words of its record. */
import { type Float, float, type Int, ROW, struct, type Vec3, vec3, WORD } from "@rayfarm/jit";
import type { Color, ColorInput, NormalMap, NumberInput, Texture } from "@rayfarm/scene/frame";
import type { Attributes } from "../geometry/attributes.js";
import type { Input, MaterialInputs, SurfacePoint } from "../materials/material.js";
import { kindOf, readAnyTexture, readTexture, type Texel, textureAttachment } from "../textures/texture.js";
import type { Attachment } from "./attachment.js";
import type { Site } from "./geometry.js";

const RecordRow = struct({ a: "int", b: "int", c: "int", d: "int" });

export const recordBytesOf = (wordCount: number): number => Math.ceil((wordCount * WORD) / ROW) * ROW;

export function recordWords(records: Int, count: number): Int[] {
  const words: Int[] = [];
  for (let row = 0; row < recordBytesOf(count); row += ROW)
    words.push(...Object.values(RecordRow.at(records, row).read()));
  return words;
}

/** Points of surfaces whose materials share their code. What no input asks for leaves no code behind. */
export class MaterialPoint implements SurfacePoint {
  readonly vertexColor: Vec3;
  readonly vertexAlpha: Float;
  readonly strandRandom: Float | undefined;
  readonly words: Int[];
  readonly #texels = new Map<number, Texel>();
  #site: Site | undefined;

  constructor(
    readonly records: Int,
    wordCount: number,
    readonly attributes: Attributes,
    readonly sight: Vec3,
    readonly findSite: () => Site,
  ) {
    this.vertexColor = attributes.vertexColor;
    this.vertexAlpha = attributes.vertexAlpha;
    this.strandRandom = attributes.strandRandom;
    this.words = recordWords(records, wordCount);
  }

  /** For shader graphs. */
  get site(): Site {
    return (this.#site ??= this.findSite());
  }

  /** Without a `texture`, the word's own says what kind it is. */
  texel(word: number, texture?: Texture): Texel {
    const [record, { uv }] = [this.words[word], this.attributes];
    const texel =
      this.#texels.get(word) ??
      (texture ? readTexture(kindOf(texture), record, uv[texture.uvSet]) : readAnyTexture(record, uv));
    this.#texels.set(word, texel);
    return texel;
  }
}

function sameTexture(a: Texture, b: Texture): boolean {
  const settings = (texture: Texture): string => JSON.stringify({ ...texture, image: undefined });
  return a === b || (a.type === "image" && b.type === "image" && a.image === b.image && settings(a) === settings(b));
}

export class RecordingInputs implements MaterialInputs {
  /** The material's record. */
  readonly words: (number | Attachment)[] = [];
  /** What it has asked for. Materials that differ in this cannot share code, though others may not either. */
  requests = "";
  /** The UV set that tangents follow, where a mesh has none of its own. */
  tangentUvSet = 0;
  readonly #textures = new Map<Texture, number>();

  constructor(readonly isGeneral = false) {}

  #value(value: number): Input<Float> {
    const constant = !this.isGeneral && (value === 0 || value === 1);
    this.requests += constant ? value : "x";
    if (constant) return () => float(value);
    const word = this.words.push(value) - 1;
    return (point) => (point as MaterialPoint).words[word].asFloat();
  }

  /** In general code, any input may have a texture, and one that has none reads white. */
  #texture(texture: Texture | undefined): Input<Texel> | undefined {
    if (!this.isGeneral) return texture && this.texture(texture);
    const word = this.words.push(texture === undefined ? 0 : textureAttachment(texture)) - 1;
    return (point) => (point as MaterialPoint).texel(word);
  }

  texture(texture: Texture): Input<Texel> {
    if (this.isGeneral) return this.#texture(texture) as Input<Texel>;
    const known = [...this.#textures].find(([other]) => sameTexture(other, texture));
    const word = known?.[1] ?? this.words.push(textureAttachment(texture)) - 1;
    this.#textures.set(texture, word);
    this.requests += `(${kindOf(texture)} ${word} ${texture.uvSet})`;
    return (point) => (point as MaterialPoint).texel(word, texture);
  }

  number(input: number | NumberInput): Input<Float> {
    if (typeof input === "number") return this.#value(input);
    const { value, texture, channel = 0, offset = 0 } = input;
    if (!this.isGeneral && (texture === undefined || value === 0))
      return this.#value(texture === undefined ? value + offset : offset);
    const [factor, shift, texel] = [this.#value(value), this.#value(offset), this.#texture(texture) as Input<Texel>];
    const chosen = this.isGeneral ? this.#value(channel) : () => float(channel);
    return (point) => {
      const { rgb, alpha } = texel(point);
      const picked = rgb.components.reduceRight(
        (later, part, index) => chosen(point).eq(index).select(part, later),
        alpha,
      );
      return picked.mul(factor(point)).add(shift(point));
    };
  }

  color(input: Color | ColorInput): Input<Vec3> {
    const { value, texture } = "value" in input ? input : ({ value: input } as ColorInput);
    // All three are constants or none is, or each pure hue would get code of its own.
    const plain = !this.isGeneral && value.every((part) => part === value[0]) && (value[0] === 0 || value[0] === 1);
    const first = plain ? -1 : this.words.push(...value) - 3;
    const grey = plain ? this.#value(value[0]) : undefined;
    this.requests += "c";
    const texel = this.#texture(texture);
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
