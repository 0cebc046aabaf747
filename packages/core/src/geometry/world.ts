/** Arranges a frame's objects for traversal, under up to three roots: still meshes, still instances, and what moves. */
import type { Mesh } from "@rayfarm/scene/frame";
import { IDENTITY, invert } from "@rayfarm/scene/math";
import type { Forest, TreeBuilder } from "../bvh/build.js";
import { LinkKind } from "../bvh/layout.js";
import { RayKind } from "../bvh/ray.js";
import type { Arena } from "../runtime/heap.js";
import { Memo } from "../runtime/memo.js";
import { storeKeys, writeMatrix } from "./affine.js";
import { type SceneObject, boundsOfObject, type ObjectMaterial, type ObjectPart } from "./scene-object.js";
import { Instance, INSTANCE_BYTES, Part, TO_LOCAL, TO_WORLD } from "./layout.js";
import { storeMeshes } from "./meshes.js";
import { curveModelOf, type Model, modelOf, ModelStore, type StoredModel, trianglesOf } from "./models.js";

/** A ray pays for each instance that it enters, so a model is copied instead while that takes few more triangles. */
const COPIED_PER_MODEL = 16_384;
const COPIED_IN_ALL = 1_000_000;

const RIGID = { poseRoots: 0, poseIntervals: 0 };

export interface PlacedPart extends ObjectPart {
  object: SceneObject;
  flags: number;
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

/** A object, its model unless it is a sphere, and the offset of its first `Part`. */
export interface Entry {
  object: SceneObject;
  model: Model | undefined;
  offset: number;
}

/** Where each part of some objects lies, and their tree. */
interface Layer extends Forest {
  places: { instance: number; firstTriangle: number }[];
}

/** Sorts objects into those that are copied into the world's space, still instances and moving ones. */
export function arrange(
  objects: readonly SceneObject[],
  isOpaque: (material: ObjectMaterial) => boolean,
): [Entry[], Entry[], Entry[]] {
  const uses = new Map<string, number>();
  const entries = objects.map((object): Entry => {
    const [first] = object.parts;
    if (first.shape.type === "sphere") return { object, model: undefined, offset: 0 };
    if (first.shape.type === "curves")
      return { object, model: curveModelOf(first.shape, isOpaque(first.material)), offset: 0 };
    const model = modelOf(
      object.parts.map(({ shape, material }) => ({ mesh: shape as Mesh, opaque: isOpaque(material) })),
    );
    if (!object.animated) uses.set(model.key, (uses.get(model.key) ?? 0) + 1);
    return { object, model, offset: 0 };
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
    const { object, model } = entry;
    layers[
      object.animated
        ? 2
        : model !== undefined && model.curves === undefined && object.visibleTo === RayKind.any && isCopied(model)
          ? 0
          : 1
    ].push(entry);
  }
  let offset = Part.size;
  for (const entry of layers.flat()) {
    entry.offset = offset;
    offset += entry.object.parts.length * Part.size;
  }
  return layers;
}

/** All that a layer is built from. */
function inputsOf(entries: readonly Entry[], models?: ReadonlyMap<string, StoredModel>): unknown[] {
  // Numbers are kept apart, because among other values each would be an object of its own.
  const lengthOf = ({ object }: Entry): number => 3 + IDENTITY.length * (1 + (object.motion?.length ?? 0));
  const numbers = new Float64Array(entries.reduce((sum, entry) => sum + lengthOf(entry), 0));
  const inputs: unknown[] = [numbers];
  let at = 0;
  const put = (values: readonly number[]): void => {
    for (let i = 0; i < values.length; i++) numbers[at++] = values[i];
  };
  for (const { object, model, offset } of entries) {
    inputs.push(model?.key, models?.get(model?.key ?? ""));
    put([offset, object.visibleTo, object.motion?.length ?? 0]);
    put(object.transform);
    object.motion?.forEach(put);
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
    Instance.write(heap, this.#identity, { firstPart: 0, keys: 0, ...RIGID });
    for (const map of [TO_LOCAL, TO_WORLD]) writeMatrix(heap, this.#identity + map, IDENTITY);
  }

  async build(objects: readonly SceneObject[], isOpaque: (material: ObjectMaterial) => boolean): Promise<World> {
    const [copies, ...instanced] = arrange(objects, isOpaque);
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
    for (const { object } of [copies, ...instanced].flat()) {
      for (const { shape, material, materialName, flags = 0, solid, medium } of object.parts) {
        const { instance, firstTriangle } = places[parts.length];
        parts.push({
          object,
          shape,
          material,
          materialName,
          flags,
          solid,
          medium,
          offset: (parts.length + 1) * Part.size,
          instance,
          firstTriangle,
        });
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
    const copies = entries.flatMap(({ object: { transform }, model, offset }) =>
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
    const items = entries.map(({ object, model, offset }, index) => {
      const instance = first + index * INSTANCE_BYTES;
      const {
        root,
        waiting,
        firstTriangles,
        tables: curves = 0,
        poses = RIGID,
      } = models.get(model?.key ?? "") ?? SPHERE;
      const keys = object.motion === undefined ? 0 : storeKeys(arena, object.motion);
      const intervals = (object.motion?.length ?? 1) - 1;
      Instance.write(heap, instance, {
        root,
        visibleTo: object.visibleTo,
        firstPart: offset,
        curves,
        keys,
        intervals,
        poseRoots: poses.poseRoots,
        poseIntervals: poses.poseIntervals,
      });
      writeMatrix(heap, instance + TO_WORLD, object.transform);
      writeMatrix(heap, instance + TO_LOCAL, invert(object.transform));
      for (const firstTriangle of firstTriangles) places.push({ instance, firstTriangle });
      deepest = Math.max(deepest, waiting);
      return { bounds: boundsOfObject(object), link: instance + LinkKind.instance };
    });
    const { roots, waiting } = await this.trees.overLinks(arena, items.length, (index) => items[index]);
    return { roots, waiting: waiting + deepest, places };
  }
}

const SPHERE: StoredModel = { root: 0, waiting: 0, firstTriangles: [0] };
