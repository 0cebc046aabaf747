import { segmentCountOf } from "@rayfarm/scene/curves";
import type { Curves, Mesh } from "@rayfarm/scene/frame";
import { IDENTITY } from "@rayfarm/scene/math";
import type { TreeBuilder } from "../bvh/build.js";
import { storeMovingTrees } from "../bvh/moving-tree.js";
import { Arena } from "../runtime/heap.js";
import { storeCurves } from "./curves.js";
import { Part } from "./layout.js";
import { storeMeshes, triangleCountOf } from "./meshes.js";

/** The meshes or the curves of an object, which instances share whatever their materials. */
export interface Model {
  /** Equal for equal models. */
  key: string;
  meshes: readonly { mesh: Mesh; opaque: boolean }[];
  curves?: { shape: Curves; opaque: boolean };
}

export interface StoredModel {
  root: number;
  waiting: number;
  /** For each mesh, or the first knot. */
  firstTriangles: number[];
  /** See `Instance.curves`. */
  tables?: number;
  /** See `Instance.poseRoots`. */
  poses?: { poseRoots: number; poseIntervals: number };
}

const shapeNumbers = new WeakMap<Mesh | Curves, number>();
let shapeCount = 0;

function keyOf(shape: Mesh | Curves, opaque: boolean): string {
  if (!shapeNumbers.has(shape)) shapeNumbers.set(shape, shapeCount++);
  return `${shapeNumbers.get(shape)}${opaque ? "," : "?"}`;
}

export function modelOf(meshes: Model["meshes"]): Model {
  let key = "";
  for (const { mesh, opaque } of meshes) key += keyOf(mesh, opaque);
  return { key, meshes };
}

export const curveModelOf = (shape: Curves, opaque: boolean): Model => ({
  key: keyOf(shape, opaque),
  meshes: [],
  curves: { shape, opaque },
});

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
    for (const areCurves of [false, true]) {
      const models = missing.filter(({ curves }) => (curves !== undefined) === areCurves);
      if (models.length === 0) continue;
      const batch = { arena: new Arena(this.trees.heap), models: new Map<string, StoredModel>() };
      this.#batches.push(batch);
      const built = await (areCurves ? this.#storeCurves(batch.arena, models) : this.#storeMeshes(batch.arena, models));
      models.forEach(({ key }, index) => [batch.models, stored].forEach((map) => map.set(key, built[index])));
    }
    return stored;
  }

  async #storeMeshes(arena: Arena, models: readonly Model[]): Promise<StoredModel[]> {
    const copies = models.flatMap(({ meshes }) =>
      meshes.map((mesh, index) => ({ ...mesh, transform: IDENTITY, partOffset: index * Part.size })),
    );
    const firsts = storeMeshes(arena, copies);
    const { roots, waiting } = await this.trees.overTriangles(arena, firsts[0], models.map(trianglesOf), true);
    let next = 0;
    return models.map(({ meshes }, index) => {
      const [root, poseIntervals] = [roots[index], (meshes[0].mesh.motion?.length ?? 1) - 1];
      const poses =
        poseIntervals > 0 ? { poseRoots: storeMovingTrees(arena, root, poseIntervals), poseIntervals } : undefined;
      return { root, waiting, firstTriangles: meshes.map(() => firsts[next++]), poses };
    });
  }

  async #storeCurves(arena: Arena, models: readonly Model[]): Promise<StoredModel[]> {
    const shapes = models
      .flatMap(({ curves }) => curves ?? [])
      .map(({ shape, opaque }) => ({ ...storeCurves(arena, shape, opaque), segments: segmentCountOf(shape) }));
    const { roots, waiting } = await this.trees.overCurves(arena, shapes);
    return shapes.map(({ firstKnot, tables }, index) => ({
      root: roots[index],
      waiting,
      firstTriangles: [firstKnot],
      tables,
    }));
  }
}
