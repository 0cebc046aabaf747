/** Puts an object's meshes into the shared memory for a while, and runs their displacement there on all threads. */
import { LANES, WORD } from "@rayfarm/jit";
import type { Frame, Image, Instance as SceneInstance, Material, Mesh } from "@rayfarm/scene/frame";
import { column, IDENTITY, invert, scale } from "@rayfarm/scene/math";
import { storeCamera } from "../camera/record.js";
import { writeMatrix } from "../geometry/affine.js";
import { Instance, INSTANCE_BYTES, Part, TO_LOCAL, TO_WORLD, Triangle } from "../geometry/layout.js";
import { storeMeshes } from "../geometry/meshes.js";
import { movedBy, objectsOf } from "../geometry/scene-object.js";
import { Globals } from "../globals.js";
import { Arena, GLOBALS_ADDRESS, type Heap } from "../runtime/heap.js";
import type { Kernel } from "../runtime/job.js";
import { compileKernel, type Pool } from "../runtime/pool.js";
import { storeMaterials } from "../shading/material-table.js";
import { storeObjects } from "../shading/object-record.js";
import { shapeOf } from "../shapes/registry.js";
import { Displacing, displacementModule, Item, ITEMS_PER_RUN } from "./kernel.js";
import { addByGroup, addFaceNormals, type Groups } from "./normals.js";
import { displacementProgramOf, displaces } from "./program.js";

export interface MeshInstance extends SceneInstance {
  parts: readonly { shape: Mesh; material: Material }[];
}

/** A scene's graphs seldom have more shapes than this. */
const KEPT_KERNELS = 64;

/** The corners that stand for the groups that are not yet `taken`: of each, the first whose triangle has three places. */
function firstCorners({ indices }: Mesh, groups: Uint32Array, taken: Uint8Array): Uint32Array {
  const corners = new Uint32Array(groups.length);
  let count = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const a = groups[indices[i]];
    const b = groups[indices[i + 1]];
    const c = groups[indices[i + 2]];
    if (a === b || b === c || c === a) continue;
    for (let corner = i; corner < i + 3; corner++) {
      if (taken[groups[indices[corner]]] === 0) corners[count++] = corner;
      taken[groups[indices[corner]]] = 1;
    }
  }
  return corners.subarray(0, count);
}

export class OffsetFinder {
  readonly #kernels = new Map<string, Kernel>();

  constructor(
    readonly heap: Heap,
    readonly pool: Pool,
  ) {}

  /**
   * The offset of each group of vertices, in the object's space. A group moves as one, along its smooth normal, with the
   * UVs and the material of its first triangle that is displaced.
   */
  async find(
    instance: MeshInstance,
    groups: Groups,
    frame: Frame,
    images: ReadonlyMap<Image, number>,
  ): Promise<Float32Array> {
    const { heap } = this;
    const [normals, offsets] = [new Float32Array(3 * groups.count), new Float32Array(3 * groups.count)];
    instance.parts.forEach(({ shape }, index) => {
      if (shape.normals === undefined) addFaceNormals(normals, groups.ofMeshes[index], shape, true);
      else addByGroup(normals, groups.ofMeshes[index], shape.normals);
    });
    const taken = new Uint8Array(groups.count);
    for (const [index, { shape, material }] of instance.parts.entries()) {
      const own = groups.ofMeshes[index];
      const corners = displaces(material) ? firstCorners(shape, own, taken) : [];
      if (corners.length === 0) continue;
      const arena = new Arena(heap);
      try {
        const { kernel, firstTriangle, ...fields } = this.#store(arena, instance, index, frame, images);
        const count = LANES * Math.ceil(corners.length / LANES);
        const [job, begin] = [arena.allocate(Displacing.size), arena.allocate(count * Item.size)];
        Displacing.write(heap, job, { ...fields, begin, end: begin + count * Item.size });
        const { floats, ints } = heap;
        for (let i = 0, at = begin / WORD; i < count; i++, at += Item.size / WORD) {
          const corner = corners[Math.min(i, corners.length - 1)];
          for (let axis = 0; axis < 3; axis++) floats[at + axis] = normals[3 * own[shape.indices[corner]] + axis];
          ints[at + 3] = firstTriangle + Math.floor(corner / 3) * Triangle.size + (corner % 3) * WORD;
        }
        await this.pool.run(kernel, "displace", job, Math.ceil(count / ITEMS_PER_RUN));
        for (let i = 0, at = begin / WORD; i < corners.length; i++, at += Item.size / WORD) {
          for (let axis = 0; axis < 3; axis++) offsets[3 * own[shape.indices[corners[i]]] + axis] = floats[at + axis];
        }
      } finally {
        arena.free();
      }
    }
    return offsets;
  }

  /** All that the graph of one part reads, with the object at the tracer's origin. */
  #store(
    arena: Arena,
    given: MeshInstance,
    index: number,
    { camera, settings }: Frame,
    images: ReadonlyMap<Image, number>,
  ): { kernel: Kernel; part: number; instance: number; firstTriangle: number } {
    const { heap } = this;
    const { shape, material } = given.parts[index];
    const program = displacementProgramOf(material as Material & { type: "nodes" });
    const shift = scale(column(given.transform, 3), -1);
    const object = movedBy(objectsOf([given])[0], shift);
    const mesh = { ...shape, motion: undefined };
    const [firstTriangle] = storeMeshes(arena, [{ mesh, transform: IDENTITY, partOffset: 0, opaque: true }]);
    const [instance, part] = [arena.allocate(INSTANCE_BYTES), arena.allocate(Part.size)];
    Instance.write(heap, instance, { keys: 0 });
    writeMatrix(heap, instance + TO_WORLD, object.transform);
    writeMatrix(heap, instance + TO_LOCAL, invert(object.transform));
    const placed = { shape: mesh, material, object, flags: 0, offset: 0, instance, firstTriangle };
    const [record] = storeObjects(arena, [placed], () => program.shape.attributes ?? [], { shift, identity: instance });
    const words = storeMaterials(arena, new Map([[material, program]]), images).get(material);
    Part.write(heap, part, { material: words, object: record });
    const { address, features } = storeCamera(arena, movedBy(camera, shift), settings);
    Globals.write(heap, GLOBALS_ADDRESS, { camera: address, width: settings.width, height: settings.height });

    const key = JSON.stringify([program.key, shapeOf(mesh), features.projection]);
    if (this.#kernels.size > KEPT_KERNELS) this.#kernels.clear();
    const kernel =
      this.#kernels.get(key) ?? compileKernel(displacementModule(program, shapeOf(mesh), features.projection));
    this.#kernels.set(key, kernel);
    return { kernel, part, instance, firstTriangle };
  }
}
