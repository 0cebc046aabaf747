/** Turns dumped objects into `binary-mesh`, `curves` and `points` entries and their files. */
import { createHash } from "node:crypto";
import { encodeArrays, type NamedArrays } from "../binary/arrays.js";
import { arraysOfCurves } from "../binary/curves.js";
import { arraysOfMeshes } from "../binary/meshes.js";
import { getOrInsert } from "../cache.js";
import type { SnapshotDescription } from "../description/schema.js";
import type { Matrix } from "../frame.js";
import { add, clamp, sameNumbers, subtract } from "../math/index.js";
import { finite } from "../models/mesh.js";
import type { Store } from "./cache.js";
import { dicingOf, posesOf } from "./deformation.js";
import type { MeshDump, ObjectDump, ObjectFlags, Survey, VoxelDump } from "./dump.js";
import type { Findings } from "./findings.js";
import { convertCurves, convertHair, strandStyleOf } from "./hair.js";
import { randomOf, randomOfName, shareOf } from "./hash.js";
import { DEFAULT_MATERIAL, defaultVolume, mergeNeeds, type ExportedMaterial } from "./materials.js";
import { convertMesh } from "./meshes.js";
import { subdivide, turns } from "./motion.js";
import { assetOf, lightGroupOf } from "./passes.js";
import { floatsOf, integersOf, type Blobs } from "./session.js";
import { isAnimated, mayDeform } from "./timeline.js";
import { exportVoxels } from "./voxels.js";

export type ObjectDescription = NonNullable<SnapshotDescription["objects"]>[number];

export interface ObjectContext {
  frame: number;
  /** The frames at which the shutter opens and closes. */
  span: [number, number];
  /** The name in the scene file of what a slot holds, and the material. */
  materialOf(name: string | null): [string, ExportedMaterial];
  /** Adds a material that only this object has. */
  addMaterial(name: string, material: ExportedMaterial): void;
  findings: Findings;
  warn(message: string): void;
}

export const materialNamesOf = (entry: ObjectDescription): string[] =>
  entry.type === "binary-mesh" ? (entry.materials ?? []) : typeof entry.material === "string" ? [entry.material] : [];

type Slot = [name: string, material: ExportedMaterial];

interface StoredMesh {
  file: string;
  deformed?: { file: string };
  isBlurred?: boolean;
  /** For each part. */
  slots: number[];
}

const RAYS = ["camera", "diffuse", "glossy", "transmission", "volume", "shadow"] as const;

/** The matrices of each instance: one, or several if any instance moves while the shutter is open. */
export function matricesOf(object: ObjectDump, blobs: Blobs): Matrix[][] {
  const split = (numbers: Float32Array): Matrix[] =>
    Array.from({ length: numbers.length / 12 }, (_, i) => Array.from(numbers.subarray(12 * i, 12 * i + 12)));
  const now = split(finite(floatsOf(blobs, object.matrices)));
  const isBlurred = object.motion && object.use_motion_blur && object.instancer?.use_motion_blur !== false;
  const moments = isBlurred ? split(finite(floatsOf(blobs, object.motion as string))) : [];
  if (moments.every((matrix, i) => sameNumbers(matrix, now[Math.floor(i / 3)]))) return now.map((matrix) => [matrix]);
  const paths = now.map((_, i) => moments.slice(3 * i, 3 * i + 3));
  return paths.some(turns) ? paths.map(subdivide) : paths;
}

/** An instance is hidden from whatever its instancer is hidden from. */
export function isVisibleTo(object: ObjectDump, ray: (typeof RAYS)[number]): boolean {
  const base = object.instancer ?? object;
  if (ray === "camera" && base.is_indirect_only && !base.is_holdout) return false;
  const key = ray === "volume" ? "visible_volume_scatter" : (`visible_${ray}` as const);
  return object[key] && base[key];
}

export class ObjectExporter {
  readonly #meshes = new Map<string, StoredMesh>();
  readonly #curves = new Map<string, { file: string | undefined; strands: number }>();
  readonly #ids: Map<string, number>;

  constructor(
    readonly survey: Survey,
    readonly blobs: Blobs,
    readonly store: Store,
  ) {
    this.#ids = new Map(Object.keys(survey.objects).map((name, index) => [name, index + 1]));
  }

  /** Its own geometry, and each of its particle systems of hair. */
  export(object: ObjectDump, context: ObjectContext): ObjectDescription[] {
    const { geometry, instancer, name } = object;
    if (!geometry && !object.hair) {
      context.warn(`The ${object.type.toLowerCase()} of the object "${name}" is left out.`);
      return [];
    }
    const slots = (object.materials.length > 0 ? object.materials : [null]).map((each) => context.materialOf(each));
    const materials = slots.map(([, material]) => material);
    const shapes = this.#strands(object, slots);
    if (geometry?.type === "mesh") {
      const { slots: used, isBlurred, ...stored } = this.#mesh(object, geometry, materials);
      const dicing = dicingOf(object, [...floatsOf(this.blobs, object.matrices).subarray(0, 12)]);
      const files = { ...stored, ...dicing, ...(isBlurred && { span: context.span }) };
      if (used.length > 0)
        shapes.unshift({ type: "binary-mesh", ...files, materials: used.map((slot) => slots[slot][0]) });
    }
    if (geometry?.type === "voxels") shapes.push(...this.#voxels(object, geometry, slots[0], context));

    const hasStrands = shapes.some(({ type }) => type !== "binary-mesh");
    if (
      hasStrands &&
      object.motion &&
      object.use_motion_blur &&
      mayDeform(object.name_full, this.survey) &&
      !instancer
    ) {
      context.warn(`The hair or points of the object "${name}" are blurred as it moves, but not as it deforms.`);
    }
    const isPlain = !object.motion && instancer !== null;
    const matrices = isPlain ? undefined : matricesOf(object, this.blobs);
    const numbers = matrices ? Float32Array.from(matrices.flat(2)) : floatsOf(this.blobs, object.matrices);
    const count = matrices?.length ?? numbers.length / 12;
    if (count === 0 || shapes.length === 0) return [];
    const reads = (start: string): boolean =>
      materials.some((each) => [...each.reads].some((read) => read.startsWith(start)));
    const columns = this.#instanceColumns(object, reads, context.frame);
    const attributes: Record<string, number[]> = {
      ...(reads("object-info") && {
        color: [...object.color],
        index: [object.pass_index],
        random: [randomOfName(name)],
      }),
      ...(geometry?.type === "mesh" && textureSpace(geometry, materials)),
      ...customProperties([object, instancer], materials),
    };
    const instances = (): ObjectDescription["instances"] => ({
      file: this.#put(new Map([["matrices", numbers], ...columns])),
      count,
    });
    const rays = RAYS.filter((ray) => isVisibleTo(object, ray));
    const placing: Omit<ObjectDescription, "type"> = {
      name,
      asset: assetOf(object, this.survey),
      group: lightGroupOf(object, this.survey),
      ...(matrices?.length === 1 && columns.size === 0
        ? { matrices: matrices[0] as number[][] }
        : { instances: instances() }),
      ...(numbers.length > 12 * count && { span: context.span }),
      animated: [object, instancer].some((each) => isAnimated(each?.name_full, this.survey)),
      id: this.#ids.get(object.name_full),
      ...(Object.keys(attributes).length > 0 && { attributes }),
      ...(rays.length < RAYS.length && { visibleTo: rays }),
      ...((object.is_holdout || instancer?.is_holdout) && { holdout: true }),
      ...((object.is_shadow_catcher || instancer?.is_shadow_catcher) && { material: { type: "shadow-catcher" } }),
    };
    return shapes.map((shape) => ({ ...shape, ...placing }));
  }

  #voxels(
    object: ObjectDump,
    dump: VoxelDump,
    [slot, given]: [string, ExportedMaterial],
    context: ObjectContext,
  ): { type: "binary-mesh"; file: string; materials: string[] }[] {
    const material = slot === DEFAULT_MATERIAL ? defaultVolume() : given;
    const transform = [...floatsOf(this.blobs, object.matrices).subarray(0, 12)];
    const sources = { blobs: this.blobs, store: this.store, findings: context.findings };
    const filled = exportVoxels({ name: object.name, dump, material, transform }, sources);
    if (filled === undefined) return [];
    const name = `${slot}\n${createHash("sha256").update(JSON.stringify(filled.entry)).digest("hex").slice(0, 16)}`;
    context.addMaterial(name, { ...material, entry: filled.entry });
    return [{ type: "binary-mesh", file: this.#put(arraysOfMeshes([filled.box])), materials: [name] }];
  }

  #put(arrays: NamedArrays): string {
    return this.store.put(encodeArrays(arrays), ".bin");
  }

  /** Cycles gives curves and points their first material, and numbers the strands of all particle systems in a row. */
  #strands({ geometry, hair = [], name }: ObjectDump, slots: Slot[]): ObjectDescription[] {
    const [label, style] = [`The object "${name}"`, strandStyleOf(this.survey)];
    let firstStrand = 0;
    return [...(geometry && geometry.type !== "mesh" && geometry.type !== "voxels" ? [geometry] : []), ...hair]
      .map((dump) => {
        const [material, { needs }] = slots["type" in dump ? 0 : clamp(dump.material - 1, 0, slots.length - 1)];
        const { file, strands } = getOrInsert(this.#curves, JSON.stringify([dump, needs]), () => {
          const arrays =
            "type" in dump
              ? convertCurves(dump, needs, this.blobs, label)
              : convertHair(dump, needs, this.blobs, label);
          const isEmpty = arrays.points.length === 0;
          return {
            file: isEmpty ? undefined : this.#put(arraysOfCurves(arrays)),
            strands: (arrays.starts?.length ?? 1) - 1,
          };
        });
        const common = { file, material, selfShadow: false };
        if ("type" in dump && dump.type === "points") return { type: "points" as const, ...common };
        return { type: "curves" as const, ...common, ...style, firstStrand: (firstStrand += strands) - strands };
      })
      .filter(({ file }) => file !== undefined);
  }

  /** What moves with the vertices of a deforming mesh goes into a file of its own. */
  #mesh(object: ObjectDump, dump: MeshDump, materials: ExportedMaterial[]): StoredMesh {
    const needs = mergeNeeds(materials.map((material) => material.needs));
    const deforms = mayDeform(object.name_full, this.survey);
    return getOrInsert(
      this.#meshes,
      JSON.stringify([dump, needs, materials.length, deforms, object.deformation]),
      () => {
        const poses = posesOf(object, dump, this.blobs);
        const parts = convertMesh(dump, needs, materials.length, this.blobs, `The object "${object.name}"`, poses);
        const arrays = [...arraysOfMeshes(parts.map(({ mesh }) => mesh))];
        const moves = ([key]: (typeof arrays)[number]): boolean =>
          deforms && /^\d+\/(positions|normals|motion\/.*|tangents|@pointiness|@.*\.tangent)$/.test(key);
        const slots = parts.map(({ slot }) => slot);
        if (parts.length === 0) return { file: "", slots };
        const file = this.#put(new Map(arrays.filter((array) => !moves(array))));
        return {
          file,
          deformed: deforms ? { file: this.#put(new Map(arrays.filter(moves))) } : undefined,
          slots,
          isBlurred: poses.length > 0,
        };
      },
    );
  }

  /** The attributes that differ between instances, if a material reads them. */
  #instanceColumns(object: ObjectDump, reads: (start: string) => boolean, frame: number): Map<string, Float32Array> {
    const columns = new Map<string, Float32Array>();
    const slice = (rows: Float32Array, stride: number, start: number, width: number): Float32Array =>
      new Float32Array((rows.length / stride) * width).map(
        (_, i) => rows[Math.floor(i / width) * stride + start + (i % width)],
      );
    if (object.random_ids && reads("object-info.random")) {
      columns.set("@random", Float32Array.from(integersOf(this.blobs, object.random_ids), shareOf));
    }
    if (object.origins && reads("instancer")) {
      const [generated, uv] = object.origins.map((blob) => floatsOf(this.blobs, blob));
      columns.set(
        "@instancer.generated",
        generated.map((x) => x / 2 - 0.5),
      );
      columns.set("@instancer.uv", uv);
    }
    if (object.particles && reads("particle-info")) {
      const rows = floatsOf(this.blobs, object.particles);
      const layout = {
        index: [0, 1],
        lifetime: [2, 1],
        size: [3, 1],
        location: [4, 3],
        velocity: [7, 3],
        angularVelocity: [10, 3],
      };
      for (const [name, [start, width]] of Object.entries(layout))
        columns.set(`@particle.${name}`, slice(rows, 13, start, width));
      columns.set(
        "@particle.age",
        slice(rows, 13, 1, 1).map((birth) => frame - birth),
      );
      columns.set(
        "@particle.random",
        slice(rows, 13, 0, 1).map((index) => randomOf(index, 0)),
      );
    }
    return columns;
  }
}

/** Inside a mesh, no vertices give the generated coordinates. */
function textureSpace(
  { texture_space: [center, half] }: MeshDump,
  materials: ExportedMaterial[],
): Record<string, number[]> {
  if (!materials.some(({ entry, needs }) => entry.volume !== undefined && needs.generated)) return {};
  return { "generated.low": [...subtract(center, half)], "generated.high": [...add(center, half)] };
}

/** A later owner's value rules. */
function customProperties(owners: (ObjectFlags | null)[], materials: ExportedMaterial[]): Record<string, number[]> {
  const wanted = new Set(materials.flatMap(({ properties }) => [...properties]));
  const found = owners.flatMap((owner) => Object.entries(owner?.custom ?? {})).filter(([name]) => wanted.has(name));
  return Object.fromEntries(found.map(([name, value]) => [name, [value].flat().slice(0, 4).map(Number)]));
}
