import type { Mesh } from "@rayfarm/scene/frame";
import { IDENTITY } from "@rayfarm/scene/math";
import type { TreeBuilder } from "../bvh/build.js";
import { Arena } from "../runtime/heap.js";
import { Part } from "./layout.js";
import { storeMeshes, triangleCountOf } from "./meshes.js";

/** The meshes of a object, which instances share whatever their materials. */
export interface Model {
  /** Equal for equal models. */
  key: string;
  meshes: readonly { mesh: Mesh; opaque: boolean }[];
}

export interface StoredModel {
  root: number;
  waiting: number;
  /** For each mesh. */
  firstTriangles: number[];
}

const meshNumbers = new WeakMap<Mesh, number>();
let meshCount = 0;

export function modelOf(meshes: Model["meshes"]): Model {
  let key = "";
  for (const { mesh, opaque } of meshes) {
    if (!meshNumbers.has(mesh)) meshNumbers.set(mesh, meshCount++);
    key += `${meshNumbers.get(mesh)}${opaque ? "," : "?"}`;
  }
  return { key, meshes };
}

export const trianglesOf = ({ meshes }: Model): number =>
  meshes.reduce((sum, { mesh }) => sum + triangleCountOf(mesh), 0);

/** Instanced models with their trees, kept for as long as frames use them. */
export class ModelStore {
  /** Models that were built together share their memory, which goes with the last of them. */
  #batches: { arena: Arena; models: Map<string, StoredModel> }[] = [];

  constructor(readonly trees: TreeBuilder) {}

  /** Stores these models, and may drop any other. */
  async keep(wanted: ReadonlyMap<string, Model>): Promise<Map<string, StoredModel>> {
    this.#batches = this.#batches.filter(({ arena, models }) => {
      const used = [...models.keys()].some((key) => wanted.has(key));
      if (!used) arena.free();
      return used;
    });
    const stored = new Map(this.#batches.flatMap(({ models }) => [...models]));
    const missing = [...wanted.values()].filter(({ key }) => !stored.has(key));
    if (missing.length === 0) return stored;

    const batch = { arena: new Arena(this.trees.heap), models: new Map<string, StoredModel>() };
    this.#batches.push(batch);
    const copies = missing.flatMap(({ meshes }) =>
      meshes.map((mesh, index) => ({ ...mesh, transform: IDENTITY, partOffset: index * Part.size })),
    );
    const firsts = storeMeshes(batch.arena, copies);
    const { roots, waiting } = await this.trees.overTriangles(batch.arena, firsts[0], missing.map(trianglesOf), true);
    let next = 0;
    missing.forEach(({ key, meshes }, index) => {
      const model = { root: roots[index], waiting, firstTriangles: meshes.map(() => firsts[next++]) };
      batch.models.set(key, model);
      stored.set(key, model);
    });
    return stored;
  }
}
