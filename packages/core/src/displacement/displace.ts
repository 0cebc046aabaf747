/** Moves the vertices of one object, and gives it the normals and attributes that its graphs then need. */
import type { Mesh, Part, Pose } from "@rayfarm/scene/frame";
import { localBounds, union } from "../geometry/box.js";
import { programOf } from "../nodes/compiler/program.js";
import { UNDISPLACED } from "../shading/object-record.js";
import { addFaceNormals, type Groups, spreadByGroup, weld } from "./normals.js";
import type { MeshInstance } from "./offsets.js";
import { displaces } from "./program.js";

/** Textures stay where they were: generated coordinates are those from before the move, as is the surface that bump tilts. */
function restingAttributes(
  { shape, material }: MeshInstance["parts"][number],
  all: MeshInstance["parts"],
): Mesh["attributes"] {
  const attributes = { ...shape.attributes };
  const names = material.type === "nodes" ? (programOf(material).shape.attributes ?? []) : [];
  if (names.includes(UNDISPLACED.position)) {
    attributes.undisplaced = shape.positions;
    if (shape.normals !== undefined) attributes["undisplaced.normal"] = shape.normals;
  }
  if (names.includes("vertex generated") && !Object.hasOwn(attributes, "generated")) {
    const { low, high } = all.map((part) => localBounds(part.shape)).reduce(union);
    attributes.generated = shape.positions.map((x, i) =>
      high[i % 3] > low[i % 3] ? (x - low[i % 3]) / (high[i % 3] - low[i % 3]) : 0.5,
    );
  }
  return attributes;
}

/** Each pose of a mesh that deforms gets the same offsets, as in Cycles. */
export function displaceParts(parts: MeshInstance["parts"], groups: Groups, offsets: Float32Array): Part[] {
  // New normals are shared where the old were, so sharp edges stay sharp.
  const isRenewed = parts.map(({ shape, material }) => shape.normals !== undefined && displaces(material));
  const smooth = isRenewed.includes(true)
    ? weld(
        parts.map(({ shape }) => shape.normals ?? shape.positions),
        groups.ofMeshes,
      )
    : undefined;

  const move = (poses: readonly Pose[]): Pose[] => {
    const moved = poses.map(({ positions }, index) => spreadByGroup(offsets, groups.ofMeshes[index], positions));
    if (smooth === undefined) return poses.map(({ normals }, index) => ({ positions: moved[index], normals }));
    const sums = new Float32Array(3 * smooth.count);
    moved.forEach((positions, index) =>
      addFaceNormals(sums, smooth.ofMeshes[index], { positions, indices: parts[index].shape.indices }, false),
    );
    return poses.map(({ normals }, index) => ({
      positions: moved[index],
      normals: isRenewed[index] ? spreadByGroup(sums, smooth.ofMeshes[index]) : normals,
    }));
  };
  const now = move(parts.map(({ shape }) => shape));
  const motion = parts[0].shape.motion?.map((_, key) => move(parts.map(({ shape }) => shape.motion?.[key] ?? shape)));
  return parts.map((part, index) => ({
    ...part,
    shape: {
      ...part.shape,
      ...now[index],
      motion: motion?.map((poses) => poses[index]),
      attributes: restingAttributes(part, parts),
    },
  }));
}
