import type { Material, Matrix, Mesh, Part } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { column, determinant, fromColumns, IDENTITY, invert, multiply, sameNumbers } from "../../math/index.js";
import { byMoment, getOrInsert } from "../../cache.js";
import { finite } from "../mesh.js";
import type { SceneObject } from "../model.js";
import type { Accessors } from "./accessors.js";
import { morph, skin, type Influences, type MorphTarget } from "./deform.js";
import type { GltfFile } from "./file.js";
import { compose, fromColumnMajor, type Poses } from "./nodes.js";
import type { Pointers } from "./pointers.js";
import { hasSurface, Primitives } from "./primitives.js";
import type { GltfPrimitive } from "./schema.js";

/** A skin in motion. Its vertices are kept relative to `transform`, which follows the first joint. */
interface Skeleton {
  transform: (seconds: number) => Matrix;
  jointMatrices(seconds: number): Matrix[];
  jointCount: number;
  moves: boolean;
}

export interface MaterialTrack {
  at(seconds: number): Material;
  varies: boolean;
  name?: string;
  /** The TEXCOORD set that the material calls `uv1`, if it uses one besides the first. */
  secondUvSet?: number;
}

/** Makes the objects of a file's nodes. */
export class MeshNodes {
  private readonly primitives: Primitives;
  private readonly restingParts = new Map<number, (Part & { shape: Mesh })[]>();
  /** By mesh, skin and fixed weights. */
  private readonly shapes = new Map<string, SceneObject["parts"]>();
  private deformedTriangles = 0;

  constructor(
    private readonly file: GltfFile,
    private readonly accessors: Accessors,
    private readonly poses: Poses,
    private readonly pointers: Pointers,
    private readonly materialAt: (index: number | undefined) => MaterialTrack,
  ) {
    this.primitives = new Primitives(file, accessors);
  }

  objectsOf(index: number): SceneObject[] {
    const node = this.file.get("nodes", index);
    const { mesh, skin: skinIndex, weights, extensions } = node;
    if (mesh === undefined) return [];
    const source = this.file.get("meshes", mesh);
    const isSkinned = skinIndex !== undefined && source.primitives.some(({ attributes }) => "JOINTS_0" in attributes);
    const skeleton = isSkinned ? this.skeleton(skinIndex) : undefined;
    const track = this.pointers.animates(node, "weights")
      ? { at: this.pointers.play(node, this.accessors, (now) => now.weights ?? []), varies: true }
      : this.poses.weights(index);
    const materials = source.primitives.filter(hasSurface).map(({ material }) => this.materialAt(material));
    const fixedWeights = weights ?? source.weights ?? [];
    const parts = getOrInsert(this.shapes, `${mesh} ${skinIndex} ${track ? `of ${index}` : fixedWeights.join()}`, () =>
      withMaterials(
        this.shape(mesh, (seconds) => track?.at(seconds) ?? fixedWeights, skeleton),
        materials,
      ),
    );
    // The specification has a skinned mesh ignore its own node's transform.
    const transform = skeleton?.transform ?? this.poses.world.bind(this.poses, index);
    const animated =
      (skeleton?.moves ?? this.poses.moves(index)) || track?.varies === true || materials.some(({ varies }) => varies);

    const copies = extensions?.EXT_mesh_gpu_instancing?.attributes;
    const name = node.name || source.name || `node_${index}`;
    if (!copies) return [{ parts, transform, animated, name }];
    return this.copies(copies).map((copy) => ({
      parts,
      animated,
      name,
      transform: (t) => multiply(transform(t), copy),
    }));
  }

  private copies(attributes: Record<string, number>): Matrix[] {
    const [first] = Object.values(attributes);
    const count = first === undefined ? 0 : this.file.get("accessors", first).count;
    const [translations, rotations, scales] = ["TRANSLATION", "ROTATION", "SCALE"].map((semantic) => {
      const values = this.primitives.attribute(attributes, semantic, count, semantic === "ROTATION" ? "VEC4" : "VEC3");
      return values && finite(values);
    });
    return Array.from({ length: count }, (_, i) =>
      compose(
        translations?.subarray(3 * i, 3 * i + 3),
        rotations?.subarray(4 * i, 4 * i + 4),
        scales?.subarray(3 * i, 3 * i + 3),
      ),
    );
  }

  /** A mesh's parts at any time. They stay the same objects for as long as its pose stays the same. */
  private shape(mesh: number, weightsAt: (seconds: number) => number[], skeleton?: Skeleton): SceneObject["parts"] {
    const primitives = this.file.get("meshes", mesh).primitives.filter(hasSurface);
    const resting = getOrInsert(this.restingParts, mesh, () =>
      primitives.map((primitive) => {
        const material = this.materialAt(primitive.material);
        const shape = this.primitives.mesh(primitive, material.secondUvSet);
        return { shape, material: material.at(0), materialName: material.name };
      }),
    );
    if (!skeleton && primitives.every(({ targets }) => targets.length === 0)) return () => resting;

    // Each pose of a mesh is a mesh of its own.
    for (const { shape } of resting) this.deformedTriangles += shape.indices.length / 3;
    checkLimit(this.file.label, this.deformedTriangles, "skinned or morphed triangles", LIMITS.triangles);

    const rigs = primitives.map((primitive, i) => this.rig(primitive, resting[i].shape.positions.length / 3, skeleton));
    let last: { pose: number[]; parts: Part[] } | undefined;
    return byMoment((seconds) => {
      const [weights, joints] = [weightsAt(seconds), skeleton?.jointMatrices(seconds)];
      const pose = [weights, joints ?? []].flat(2);
      if (last && sameNumbers(last.pose, pose)) return last.parts;
      const parts = resting.map(({ shape, ...look }, i) => {
        const { targets, influences } = rigs[i];
        const morphed = targets.length > 0 && weights.some(Boolean) ? morph(shape, targets, weights) : shape;
        return { shape: joints ? skin(morphed, influences, joints) : morphed, ...look };
      });
      last = { pose, parts };
      return parts;
    });
  }

  private rig(
    { attributes, targets }: GltfPrimitive,
    count: number,
    skeleton?: Skeleton,
  ): { targets: MorphTarget[]; influences: Influences[] } {
    const influences = [];
    for (let set = 0; skeleton; set++) {
      const joints = this.primitives.attribute(attributes, `JOINTS_${set}`, count, "VEC4");
      const weights = this.primitives.attribute(attributes, `WEIGHTS_${set}`, count, "VEC4");
      if (!joints || !weights) break;
      const isStray = (joint: number): boolean =>
        !(Number.isInteger(joint) && joint >= 0 && joint < skeleton.jointCount);
      if (joints.some((joint, i) => weights[i] > 0 && isStray(joint))) {
        throw this.file.error(`accessors[${attributes[`JOINTS_${set}`]}] uses a joint that its skin does not have.`);
      }
      influences.push({ joints, weights });
    }
    return {
      influences,
      targets: targets.map((target) => ({
        positions: this.primitives.attribute(target, "POSITION", count, "VEC3"),
        normals: this.primitives.attribute(target, "NORMAL", count, "VEC3"),
        tangents: this.primitives.attribute(target, "TANGENT", count, "VEC3"),
      })),
    };
  }

  private skeleton(index: number): Skeleton {
    const { joints, inverseBindMatrices } = this.file.get("skins", index);
    const binds =
      inverseBindMatrices === undefined
        ? undefined
        : this.accessors.floats(inverseBindMatrices, "a skin's matrices", "MAT4");
    if (binds && binds.length < 16 * joints.length)
      throw this.file.error(`skins[${index}] has more joints than matrices.`);
    for (const joint of joints) this.file.get("nodes", joint);
    const unbind = joints.map((_, i) =>
      binds ? fromColumnMajor(finite(binds.subarray(16 * i, 16 * i + 16))) : IDENTITY,
    );
    // Following the root keeps vertices precise far from the origin, and blurs a walking figure as a whole.
    const transform = (seconds: number): Matrix => {
      const root = this.poses.world(joints[0], seconds);
      const mirror = determinant(multiply(root, unbind[0])) < 0 ? -1 : 1;
      return fromColumns([mirror, 0, 0], [0, 1, 0], [0, 0, 1], column(root, 3));
    };
    return {
      transform,
      jointMatrices: (seconds) => {
        const toLocal = invert(transform(seconds));
        return joints.map((joint, i) => multiply(multiply(toLocal, this.poses.world(joint, seconds)), unbind[i]));
      },
      jointCount: joints.length,
      moves: joints.some((joint) => this.poses.moves(joint)),
    };
  }
}

/** The same parts, each with its material as that is at the time. */
function withMaterials(partsAt: SceneObject["parts"], materials: readonly MaterialTrack[]): SceneObject["parts"] {
  if (!materials.some(({ varies }) => varies)) return partsAt;
  const latest = new WeakMap<readonly Part[], Part[]>();
  return byMoment((seconds) => {
    const plain = partsAt(seconds);
    const parts = plain.map((part, i) => ({ ...part, material: materials[i].at(seconds) }));
    const known = latest.get(plain);
    if (known?.every(({ material }, i) => material === parts[i].material)) return known;
    latest.set(plain, parts);
    return parts;
  });
}
