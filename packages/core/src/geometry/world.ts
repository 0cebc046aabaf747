/** Arranges a frame's bodies for traversal, under up to three roots: still meshes, still instances, and what moves. */
import type { Mesh, Sphere } from "@rayfarm/scene/frame";
import { IDENTITY, invert } from "@rayfarm/scene/math";
import type { Forest, TreeBuilder } from "../bvh/build.js";
import { LinkKind } from "../bvh/layout.js";
import { RayKind } from "../bvh/ray.js";
import type { Arena } from "../runtime/heap.js";
import { Memo } from "../runtime/memo.js";
import { storeKeys, writeMatrix } from "./affine.js";
import { type Body, boundsOfBody, type Look } from "./body.js";
import { Instance, INSTANCE_BYTES, Part, TO_LOCAL, TO_WORLD } from "./layout.js";
import { storeMeshes } from "./meshes.js";
import { type Model, modelOf, ModelStore, type StoredModel, trianglesOf } from "./models.js";

/** A ray pays for each instance that it enters, so a model is copied instead while that takes few more triangles. */
const COPIED_PER_MODEL = 16_384;
const COPIED_IN_ALL = 1_000_000;

export interface PlacedPart {
  body: Body;
  shape: Mesh | Sphere;
  material: Look;
  /** Of its `Part` in the table. */
  offset: number;
  /** The address of its instance; 0 if its vertices are in the world's space. */
  instance: number;
  firstTriangle: number;
}

export interface World {
  /** In the order of the table, which starts with an entry for misses. */
  parts: PlacedPart[];
  roots: number[];
  /** The most links that a ray leaves waiting. */
  waiting: number;
  /** The instance that stands for the world's own space. */
  identity: number;
}

/** A body, its model unless it is a sphere, and the offset of its first `Part`. */
export interface Entry {
  body: Body;
  model: Model | undefined;
  offset: number;
}

/** Where each part of some bodies lies, and their tree. */
interface Layer extends Forest {
  places: { instance: number; firstTriangle: number }[];
}

/** Sorts bodies into those that are copied into the world's space, still instances and moving ones. */
export function arrange(bodies: readonly Body[], isOpaque: (look: Look) => boolean): [Entry[], Entry[], Entry[]] {
  const uses = new Map<string, number>();
  const entries = bodies.map((body): Entry => {
    if (body.parts[0].shape.type === "sphere") return { body, model: undefined, offset: 0 };
    const model = modelOf(
      body.parts.map(({ shape, material }) => ({ mesh: shape as Mesh, opaque: isOpaque(material) })),
    );
    if (!body.animated) uses.set(model.key, (uses.get(model.key) ?? 0) + 1);
    return { body, model, offset: 0 };
  });

  let budget = COPIED_IN_ALL;
  const copied = new Map<string, boolean>();
  const isCopied = (model: Model): boolean => {
    const extra = trianglesOf(model) * ((uses.get(model.key) ?? 1) - 1);
    const copy = copied.get(model.key) ?? extra <= Math.min(COPIED_PER_MODEL, budget);
    if (copy && !copied.has(model.key)) budget -= extra;
    copied.set(model.key, copy);
    return copy;
  };
  const layers: [Entry[], Entry[], Entry[]] = [[], [], []];
  for (const entry of entries) {
    const { body, model } = entry;
    layers[body.animated ? 2 : model !== undefined && body.visibleTo === RayKind.any && isCopied(model) ? 0 : 1].push(
      entry,
    );
  }
  let offset = Part.size;
  for (const entry of layers.flat()) {
    entry.offset = offset;
    offset += entry.body.parts.length * Part.size;
  }
  return layers;
}

/** All that a layer is built from. */
function inputsOf(entries: readonly Entry[], models?: ReadonlyMap<string, StoredModel>): unknown[] {
  const inputs: unknown[] = [];
  for (const { body, model, offset } of entries) {
    inputs.push(model?.key, models?.get(model?.key ?? ""), offset, body.visibleTo, ...body.transform);
    for (const key of body.motion ?? []) inputs.push(...key);
  }
  return inputs;
}

export class WorldBuilder {
  readonly #models: ModelStore;
  readonly #layers: Memo<Layer>[];
  readonly #identity: number;

  constructor(readonly trees: TreeBuilder) {
    const { heap } = trees;
    this.#models = new ModelStore(trees);
    this.#layers = [new Memo(heap), new Memo(heap), new Memo(heap)];
    this.#identity = heap.allocate(INSTANCE_BYTES);
    Instance.write(heap, this.#identity, { firstPart: 0, keys: 0 });
    for (const map of [TO_LOCAL, TO_WORLD]) writeMatrix(heap, this.#identity + map, IDENTITY);
  }

  async build(bodies: readonly Body[], isOpaque: (look: Look) => boolean): Promise<World> {
    const [copies, ...instanced] = arrange(bodies, isOpaque);
    const wanted = new Map<string, Model>();
    for (const { model } of instanced.flat()) if (model !== undefined) wanted.set(model.key, model);
    const models = await this.#models.keep(wanted);

    const layers = [await this.#layers[0].get(inputsOf(copies), (arena) => this.#copy(arena, copies))];
    for (const [index, entries] of instanced.entries()) {
      layers.push(
        await this.#layers[index + 1].get(inputsOf(entries, models), (arena) => this.#instance(arena, entries, models)),
      );
    }

    const places = layers.flatMap((layer) => layer.places);
    const parts: PlacedPart[] = [];
    for (const { body } of [copies, ...instanced].flat()) {
      for (const { shape, material } of body.parts) {
        const { instance, firstTriangle } = places[parts.length];
        parts.push({ body, shape, material, offset: (parts.length + 1) * Part.size, instance, firstTriangle });
      }
    }
    return {
      parts,
      roots: layers.flatMap(({ roots }) => roots).reverse(),
      waiting: Math.max(...layers.map(({ waiting }) => waiting)),
      identity: this.#identity,
    };
  }

  async #copy(arena: Arena, entries: readonly Entry[]): Promise<Layer> {
    const copies = entries.flatMap(({ body: { transform }, model, offset }) =>
      (model?.meshes ?? []).map((mesh, index) => ({ ...mesh, transform, partOffset: offset + index * Part.size })),
    );
    if (copies.length === 0) return { roots: [], waiting: 0, places: [] };
    const firsts = storeMeshes(arena, copies);
    const forest = await this.trees.overTriangles(arena, firsts[0], [trianglesOf({ key: "", meshes: copies })], false);
    return { ...forest, places: firsts.map((firstTriangle) => ({ instance: 0, firstTriangle })) };
  }

  async #instance(arena: Arena, entries: readonly Entry[], models: ReadonlyMap<string, StoredModel>): Promise<Layer> {
    if (entries.length === 0) return { roots: [], waiting: 0, places: [] };
    const { heap } = arena;
    const first = arena.allocate(entries.length * INSTANCE_BYTES);
    const places: Layer["places"] = [];
    let deepest = 0;
    const items = entries.map(({ body, model, offset }, index) => {
      const instance = first + index * INSTANCE_BYTES;
      const { root, waiting, firstTriangles } = models.get(model?.key ?? "") ?? SPHERE;
      const keys = body.motion === undefined ? 0 : storeKeys(arena, body.motion);
      const intervals = (body.motion?.length ?? 1) - 1;
      Instance.write(heap, instance, { root, visibleTo: body.visibleTo, firstPart: offset, keys, intervals });
      writeMatrix(heap, instance + TO_WORLD, body.transform);
      writeMatrix(heap, instance + TO_LOCAL, invert(body.transform));
      for (const firstTriangle of firstTriangles) places.push({ instance, firstTriangle });
      deepest = Math.max(deepest, waiting);
      return { bounds: boundsOfBody(body), link: instance + LinkKind.instance };
    });
    const { roots, waiting } = await this.trees.overLinks(arena, items.length, (index) => items[index]);
    return { roots, waiting: waiting + deepest, places };
  }
}

const SPHERE: StoredModel = { root: 0, waiting: 0, firstTriangles: [0] };
