/** A mesh's poses over the shutter, and how finely Cycles would dice it. */
import type { Matrix } from "../frame.js";
import { determinant } from "../math/index.js";
import type { AttributeDump, MeshDump, ObjectDump } from "./dump.js";
import { floatsOf, type Blobs } from "./session.js";

export interface DumpedPose {
  positions: Float32Array;
  normals?: AttributeDump | null;
}

/** None if it keeps its shape, or if it gains or loses vertices meanwhile, which Cycles does not blur either. */
export function posesOf({ deformation }: ObjectDump, mesh: MeshDump, blobs: Blobs): DumpedPose[] {
  if (!deformation) return [];
  const positions = floatsOf(blobs, mesh.positions);
  if ("velocity" in deformation) {
    const velocities = floatsOf(blobs, deformation.velocity);
    if (velocities.every((speed) => speed === 0)) return [];
    return [-0.5, 0.5].map((share) => ({
      positions: positions.map((x, i) => x + share * deformation.seconds * velocities[i]),
    }));
  }
  const { poses, corners } = deformation;
  if (poses.every((pose) => pose.positions === mesh.positions)) return [];
  const hasNormals = poses.every((pose) => pose.corners === corners && pose.normals?.domain === mesh.normals?.domain);
  const result = poses.map((pose) => ({
    positions: floatsOf(blobs, pose.positions),
    normals: hasNormals ? pose.normals : null,
  }));
  return result.every((pose) => pose.positions.length === positions.length) ? result : [];
}

/** The keys of the scene format. Blender's length is in the object's space, and that one in the world's. */
export function dicingOf({ dicing }: ObjectDump, matrix: Matrix): { dicingRate?: number; edgeLength?: number } {
  if (!dicing) return {};
  if ("pixels" in dicing) return { dicingRate: Math.max(dicing.pixels, 0.1) };
  const scale = Number(Math.cbrt(Math.abs(determinant(matrix))).toPrecision(5));
  return { edgeLength: Math.max(dicing.length * scale, 1e-6) };
}
