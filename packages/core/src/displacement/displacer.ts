/** Gives a frame's instances their displaced meshes, and keeps those for as long as what they were made from stays. */
import type { Frame, Image, Instance, Matrix, Part } from "@rayfarm/scene/frame";
import { column, IDENTITY, length, scaling, subtract } from "@rayfarm/scene/math";
import type { Heap } from "../runtime/heap.js";
import type { Pool } from "../runtime/pool.js";
import type { ImageStore } from "../textures/image-store.js";
import { dice } from "./dice.js";
import { displaceParts } from "./displace.js";
import { edgeLimitOf } from "./edge-limit.js";
import { weld } from "./normals.js";
import { OffsetFinder } from "./offsets.js";
import { type DisplacementProgram, displacementProgramOf, displaces } from "./program.js";
import { rounded, sphereMesh } from "./sphere-mesh.js";

/** What dicing may add to a frame, in equal shares for its objects. About 2 GiB, with their trees. */
export const MOST_ADDED_TRIANGLES = 8_000_000;

const numbers = new WeakMap<object, number>();
let numberCount = 0;

function numberOf(item: object): number {
  if (!numbers.has(item)) numbers.set(item, numberCount++);
  return numbers.get(item) as number;
}

const programsOf = ({ parts }: Instance): DisplacementProgram[] =>
  parts.flatMap(({ material }) => (displaces(material) ? displacementProgramOf(material) : []));

export const isDisplaced = ({ parts }: Instance): boolean =>
  parts.some(({ shape, material }) => displaces(material) && shape.type !== "curves");

export function displacementImagesOf(instances: readonly Instance[]): Set<Image> {
  const words = [...new Set(instances.flatMap(programsOf))].flatMap((program) => program.words);
  return new Set(words.flatMap((word) => (typeof word === "number" ? [] : word.images)));
}

/** Instances of one mesh share its displacement, as in Cycles. With dicing, only those of one object do. */
const sharingKeyOf = ({ parts, dicing, id }: Instance): string =>
  JSON.stringify([
    parts.flatMap(({ shape, material }) => [numberOf(shape), numberOf(material)]),
    dicing && [dicing, id],
  ]);

/** The first, or with dicing in pixels the one that looks largest. */
function representative(instances: readonly Instance[], { camera }: Frame): Instance {
  const { dicing } = instances[0];
  if (dicing === undefined || "length" in dicing) return instances[0];
  const apparent = ({ transform }: Instance): number =>
    length(column(transform, 0)) / length(subtract(column(transform, 3), column(camera.transform, 3)));
  return instances.reduce((best, instance) => (apparent(instance) > apparent(best) ? instance : best));
}

/** To six digits, so that turning an object does not change it. */
function scaleOf(transform: Matrix): Matrix {
  const [x, y, z] = [0, 1, 2].map((axis) => Number(length(column(transform, axis)).toPrecision(6)));
  return scaling([x, y, z]);
}

export class Displacer {
  /** Those that the last frame's displacement reads. */
  images: ReadonlySet<Image> = new Set();
  #kept = new Map<string, readonly Part[]>();
  readonly #offsets: OffsetFinder;

  constructor(
    heap: Heap,
    readonly pool: Pool,
    readonly store: ImageStore,
  ) {
    this.#offsets = new OffsetFinder(heap, pool);
  }

  async instancesOf(frame: Frame): Promise<readonly Instance[]> {
    const sharing = new Map<string, Instance[]>();
    for (const instance of frame.instances.filter(isDisplaced)) {
      const key = sharingKeyOf(instance);
      (sharing.get(key) ?? sharing.set(key, []).get(key))?.push(instance);
    }
    const { camera, settings } = frame;
    const mostAdded = MOST_ADDED_TRIANGLES / [...sharing.values()].filter(([{ dicing }]) => dicing).length;
    const jobs = [...sharing].map(([shared, instances]) => {
      const chosen = representative(instances, frame);
      const [{ dicing, transform, attributes, id }, programs] = [chosen, programsOf(chosen)];
      const readsPlacing = programs.some((program) => program.readsPlacing);
      const inPixels = dicing !== undefined && "pixels" in dicing;
      const placing = {
        dicing: dicing && (inPixels ? transform : scaleOf(transform)),
        graph: readsPlacing ? transform : IDENTITY,
      };
      const view = (inPixels || programs.some((program) => program.readsCamera)) && [
        camera,
        settings.width,
        settings.height,
      ];
      const key = JSON.stringify([shared, placing, view, attributes, readsPlacing && id, dicing && mostAdded]);
      return { key, instances, chosen, placing };
    });
    this.images = displacementImagesOf(jobs.map(({ chosen }) => chosen));
    const keys = new Set(jobs.map(({ key }) => key));
    this.#kept = new Map([...this.#kept].filter(([key]) => keys.has(key)));
    if (jobs.length === 0) return frame.instances;

    const images = await this.store.add(this.images, this.pool.threads);
    const displaced = new Map<Instance, Instance>();
    for (const { key, instances, chosen, placing } of jobs) {
      let parts = this.#kept.get(key);
      if (parts === undefined) {
        const given = chosen.parts.map(({ shape }) => (shape.type === "mesh" ? shape : sphereMesh()));
        const limit = chosen.dicing && edgeLimitOf(chosen.dicing, camera, settings);
        const diced = limit && placing.dicing ? dice(given, placing.dicing, limit, mostAdded) : given;
        const meshes = chosen.parts.map(({ shape, material, materialName }, i) => ({
          shape: shape.type === "mesh" ? diced[i] : rounded(diced[i]),
          material,
          materialName,
        }));
        const groups = weld(meshes.map(({ shape }) => shape.positions));
        const instance = { ...chosen, parts: meshes, transform: placing.graph, motion: undefined };
        parts = displaceParts(meshes, groups, await this.#offsets.find(instance, groups, frame, images));
        this.#kept.set(key, parts);
      }
      for (const instance of instances) {
        const isNamedAlike = parts.every((part, i) => part.materialName === instance.parts[i].materialName);
        const own = isNamedAlike ? parts : parts.map((part, i) => ({ ...instance.parts[i], shape: part.shape }));
        displaced.set(instance, { ...instance, parts: own });
      }
    }
    return frame.instances.map((instance) => displaced.get(instance) ?? instance);
  }
}
