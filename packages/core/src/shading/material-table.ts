import { WORD } from "@rayfarm/jit";
import type { Color, Image } from "@rayfarm/scene/frame";
import type { GraphMaterial } from "@rayfarm/scene/graph";
import type { ObjectMaterial } from "../geometry/scene-object.js";
import type { Shader } from "../materials/material.js";
import { shaderOf, type SurfaceMaterial } from "../materials/registry.js";
import { type GraphProgram, programOf } from "../nodes/compiler/program.js";
import { graphCodes, type UsedShape } from "../nodes/compiler/variants.js";
import type { Arena } from "../runtime/heap.js";
import { shaderFingerprint } from "./fingerprint.js";
import { recordBytesOf, RecordingInputs } from "./inputs.js";
import type { AttributeName } from "./object-record.js";

/** The code that materials with one signature share. */
export interface MaterialCode {
  signature: string;
  shader: Shader;
  /** How many words of a material's record it reads. */
  wordCount: number;
  tangentUvSet: number;
  /** Of a material that the tracer makes for itself. */
  name: string | undefined;
}

export interface RecordedMaterial {
  code: MaterialCode;
  words: RecordingInputs["words"];
  /** About its mean radiance, if it lights the scene. */
  emission?: Color;
  glass?: Shader["glass"];
  volumeTraits?: Shader["volumeTraits"];
  /** For a graph: equal keys mean equal nodes, which are compiled once. */
  graph?: { key: string; nodeCount: number };
  /** The slots of the object's record, if it reads that. */
  attributes?: readonly AttributeName[];
}

type Recorded = Map<ObjectMaterial, RecordedMaterial>;

/** Materials never change, so what is learnt of one holds in every frame. */
function cached<Key extends object, Result>(make: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => results.get(key) ?? (results.set(key, make(key)).get(key) as Result);
}

function define(material: ObjectMaterial, isGeneral: boolean): { inputs: RecordingInputs; shader: Shader } {
  const inputs = new RecordingInputs(isGeneral);
  return {
    inputs,
    shader: material.type === "own" ? material.define(inputs) : shaderOf(material as SurfaceMaterial, inputs),
  };
}

function record(material: ObjectMaterial, isGeneral: boolean): RecordedMaterial {
  const {
    inputs: { words, tangentUvSet },
    shader,
  } = define(material, isGeneral);
  const name = material.type === "own" ? material.name : undefined;
  const signature = `${name} ${tangentUvSet} ${shaderFingerprint(shader, words.length)}`;
  const code = { signature, shader, wordCount: words.length, tangentUvSet, name };
  return { code, words, emission: shader.emission?.typical, glass: shader.glass, volumeTraits: shader.volumeTraits };
}

const requestsOf = cached((material: ObjectMaterial) => `${material.type} ${define(material, false).inputs.requests}`);
const [recordSpecial, recordGeneral] = [false, true].map((isGeneral) =>
  cached((material: ObjectMaterial) => record(material, isGeneral)),
);

/** Up to this many patterns of zeros, ones and textures, each gets its own code. Beyond, only the `MOST_USED` do. */
const OWN_CODES = 64;
const MOST_USED = 16;

function recordFixed(materials: readonly ObjectMaterial[], recorded: Recorded): void {
  const counts = new Map<string, number>();
  for (const requests of materials.map(requestsOf)) counts.set(requests, (counts.get(requests) ?? 0) + 1);
  const ranked = [...counts].sort(([, a], [, b]) => b - a).map(([requests]) => requests);
  const special = new Set(ranked.length > OWN_CODES ? ranked.slice(0, MOST_USED) : ranked);
  const codes = new Map<string, MaterialCode>();
  for (const material of materials) {
    const own = (special.has(requestsOf(material)) ? recordSpecial : recordGeneral)(material);
    const code = codes.get(own.code.signature) ?? own.code;
    codes.set(code.signature, code);
    recorded.set(material, { ...own, code });
  }
}

const keyedProgramOf = cached((material: GraphMaterial): GraphProgram & { key: string } => {
  const program = programOf(material);
  return { ...program, key: JSON.stringify(program.shape) };
});

/** A graph's code is made from its shape and nothing else, so that needs no staging to tell which can share it. */
function recordGraphs(materials: readonly GraphMaterial[], recorded: Recorded): void {
  const shapes = new Map<string, UsedShape>();
  for (const { shape, key, words } of materials.map(keyedProgramOf)) {
    shapes.set(key, { shape, key, wordCount: words.length, uses: (shapes.get(key)?.uses ?? 0) + 1 });
  }
  const codes = graphCodes([...shapes.values()]);
  const codeOf = cached((code: Omit<MaterialCode, "tangentUvSet" | "name">): MaterialCode => ({
    ...code,
    tangentUvSet: 0,
    name: undefined,
  }));
  for (const material of materials) {
    const { shape, key, words, emission, volumeTraits } = keyedProgramOf(material);
    const { code, number } = codes.get(key) as NonNullable<ReturnType<typeof codes.get>>;
    recorded.set(material, {
      code: codeOf(code),
      words: words.with(0, number),
      emission: shape.traits.emission === "sampled" ? emission : undefined,
      graph: { key, nodeCount: shape.nodes.length },
      attributes: shape.attributes,
      volumeTraits,
    });
  }
}

export function recordMaterials(materials: Iterable<ObjectMaterial>): Recorded {
  const [all, recorded]: [ObjectMaterial[], Recorded] = [[...materials], new Map()];
  recordFixed(
    all.filter(({ type }) => type !== "nodes"),
    recorded,
  );
  recordGraphs(
    all.filter((material) => material.type === "nodes"),
    recorded,
  );
  return recorded;
}

export function imagesOf(materials: Recorded): Set<Image> {
  return new Set(
    [...materials.values()].flatMap(({ words }) =>
      words.flatMap((word) => (typeof word === "number" ? [] : word.images)),
    ),
  );
}

/** Gives the address of each material's record. */
export function storeMaterials(
  arena: Arena,
  materials: ReadonlyMap<ObjectMaterial, Pick<RecordedMaterial, "words">>,
  images: ReadonlyMap<Image, number>,
): Map<ObjectMaterial, number> {
  const { heap } = arena;
  let next = arena.allocate([...materials.values()].reduce((sum, { words }) => sum + recordBytesOf(words.length), 0));
  const addresses = new Map<ObjectMaterial, number>();
  for (const [material, { words }] of materials) {
    addresses.set(material, next);
    words.forEach((word, index) => {
      if (typeof word === "number") heap.floats[next / WORD + index] = word;
      else {
        // First, since the heap's views are made anew when it grows.
        const address = word.store(arena, images);
        heap.ints[next / WORD + index] = address;
      }
    });
    next += recordBytesOf(words.length);
  }
  return addresses;
}
