import { WORD } from "@rayfarm/jit";
import type { Color, Image, Texture } from "@rayfarm/scene/frame";
import type { ObjectMaterial } from "../geometry/scene-object.js";
import type { Shader } from "../materials/material.js";
import { shaderOf, type SurfaceMaterial } from "../materials/registry.js";
import type { Arena } from "../runtime/heap.js";
import { textureFields, TextureRecord } from "../textures/texture.js";
import { RecordingInputs } from "./inputs.js";

/** The code that materials with one signature share. */
export interface MaterialCode {
  signature: string;
  shader: Shader;
  recordBytes: number;
  tangentUvSet: number;
  /** Of a material that the tracer makes for itself. */
  name: string | undefined;
}

export interface RecordedMaterial {
  code: MaterialCode;
  words: RecordingInputs["words"];
  /** About its mean radiance, if it lights the scene. */
  glow: Color | undefined;
  glass: Shader["glass"];
}

export function recordMaterials(materials: Iterable<ObjectMaterial>): Map<ObjectMaterial, RecordedMaterial> {
  const codes = new Map<string, MaterialCode>();
  const recorded = new Map<ObjectMaterial, RecordedMaterial>();
  for (const material of materials) {
    const inputs = new RecordingInputs();
    const name = material.type === "own" ? inputs.choice(material.name) : undefined;
    const shader = material.type === "own" ? material.define(inputs) : shaderOf(material as SurfaceMaterial, inputs);
    const glow = shader.emission?.typical;
    inputs.choice(glow !== undefined);
    const { signature, recordBytes, tangentUvSet, words } = inputs;
    const code = codes.get(signature) ?? { signature, shader, recordBytes, tangentUvSet, name };
    codes.set(signature, code);
    recorded.set(material, { code, words, glow, glass: shader.glass });
  }
  return recorded;
}

function texturesOf(materials: ReadonlyMap<ObjectMaterial, RecordedMaterial>): Texture[] {
  return [...materials.values()].flatMap(({ words }) => words.filter((word) => typeof word !== "number"));
}

export function imagesOf(materials: ReadonlyMap<ObjectMaterial, RecordedMaterial>): Set<Image> {
  return new Set(texturesOf(materials).flatMap((texture) => (texture.type === "image" ? [texture.image] : [])));
}

/** Gives the address of each material's record. */
export function storeMaterials(
  arena: Arena,
  materials: ReadonlyMap<ObjectMaterial, RecordedMaterial>,
  images: ReadonlyMap<Image, number>,
): Map<ObjectMaterial, number> {
  const { heap } = arena;
  let nextTexture = arena.allocate(texturesOf(materials).length * TextureRecord.size);
  let record = arena.allocate([...materials.values()].reduce((sum, { code }) => sum + code.recordBytes, 0));
  const addresses = new Map<ObjectMaterial, number>();
  for (const [material, { code, words }] of materials) {
    addresses.set(material, record);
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
