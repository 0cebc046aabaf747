import { WORD } from "@rayfarm/jit";
import type { Color, Image, Texture } from "@rayfarm/scene/frame";
import type { Look } from "../geometry/body.js";
import type { Shader } from "../materials/material.js";
import { shaderOf } from "../materials/registry.js";
import type { Arena } from "../runtime/heap.js";
import { textureFields, TextureRecord } from "../textures/texture.js";
import { RecordingInputs } from "./inputs.js";

/** The code that materials with one signature share. */
export interface MaterialCode {
  signature: string;
  shader: Shader;
  recordBytes: number;
  tangentUvSet: number;
  catchesShadows: boolean;
}

export interface RecordedMaterial {
  code: MaterialCode;
  words: RecordingInputs["words"];
  /** About its mean radiance, if it lights the scene. */
  glow: Color | undefined;
}

/** Shadows are measured as on a white, matte surface. */
const CATCHER = { type: "lambertian", color: { value: [1, 1, 1] } } as const;

export function recordMaterials(looks: Iterable<Look>): Map<Look, RecordedMaterial> {
  const codes = new Map<string, MaterialCode>();
  const recorded = new Map<Look, RecordedMaterial>();
  for (const look of looks) {
    const inputs = new RecordingInputs();
    const catchesShadows = inputs.choice(look.type === "shadow-catcher");
    if (look.type === "own") inputs.choice(look.name);
    const shader =
      look.type === "own" ? look.define(inputs) : shaderOf(look.type === "shadow-catcher" ? CATCHER : look, inputs);
    const glow = shader.emission?.typical;
    inputs.choice(glow !== undefined);
    const { signature, recordBytes, tangentUvSet, words } = inputs;
    const code = codes.get(signature) ?? { signature, shader, recordBytes, tangentUvSet, catchesShadows };
    codes.set(signature, code);
    recorded.set(look, { code, words, glow });
  }
  return recorded;
}

function texturesOf(materials: ReadonlyMap<Look, RecordedMaterial>): Texture[] {
  return [...materials.values()].flatMap(({ words }) => words.filter((word) => typeof word !== "number"));
}

export function imagesOf(materials: ReadonlyMap<Look, RecordedMaterial>): Set<Image> {
  return new Set(texturesOf(materials).flatMap((texture) => (texture.type === "image" ? [texture.image] : [])));
}

/** Gives the address of each material's record. */
export function storeMaterials(
  arena: Arena,
  materials: ReadonlyMap<Look, RecordedMaterial>,
  images: ReadonlyMap<Image, number>,
): Map<Look, number> {
  const { heap } = arena;
  let nextTexture = arena.allocate(texturesOf(materials).length * TextureRecord.size);
  let record = arena.allocate([...materials.values()].reduce((sum, { code }) => sum + code.recordBytes, 0));
  const addresses = new Map<Look, number>();
  for (const [look, { code, words }] of materials) {
    addresses.set(look, record);
    words.forEach((word, index) => {
      if (typeof word === "number") heap.floats[record / WORD + index] = word;
      else {
        heap.ints[record / WORD + index] = nextTexture;
        TextureRecord.write(heap, nextTexture, textureFields(word, images));
        nextTexture += TextureRecord.size;
      }
    });
    record += code.recordBytes;
  }
  return addresses;
}
