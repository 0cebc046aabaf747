/** Cycles draws a point cloud as spheres. Here each point is an instance of one ball. */
import type { Matrix, Mesh, Vector } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { cosDegrees, multiply, sinDegrees } from "../math/index.js";
import type { Blob } from "./dump.js";
import { floatsOf, type Blobs } from "./session.js";

const [RINGS, SPOKES] = [16, 32];
const DEFAULT_RADIUS = 0.01;

export function unitBall(): Mesh {
  const [points, indices]: [Vector[], number[]] = [[], []];
  for (let ring = 0; ring <= RINGS; ring++) {
    for (let spoke = 0; spoke < SPOKES; spoke++) {
      const [polar, azimuth] = [(180 * ring) / RINGS, (360 * spoke) / SPOKES];
      points.push([
        sinDegrees(polar) * cosDegrees(azimuth),
        sinDegrees(polar) * sinDegrees(azimuth),
        cosDegrees(polar),
      ]);
      const [here, next] = [ring * SPOKES + spoke, ring * SPOKES + ((spoke + 1) % SPOKES)];
      if (ring > 0 && ring < RINGS) indices.push(here - SPOKES, here, next, here, next + SPOKES, next);
    }
  }
  const positions = Float32Array.from(points.flat());
  return { type: "mesh", positions, normals: positions, indices: Uint32Array.from(indices) };
}

/** The matrices of every point of every instance of the cloud. */
export function pointMatrices(
  cloud: { positions: Blob; radii: Blob | null },
  instances: Matrix[][],
  blobs: Blobs,
): Matrix[][] {
  const centers = floatsOf(blobs, cloud.positions);
  const radii = cloud.radii === null ? undefined : floatsOf(blobs, cloud.radii);
  checkLimit("A point cloud", (instances.length * centers.length) / 3, "points", LIMITS.instances);
  return instances.flatMap((matrices) =>
    Array.from({ length: centers.length / 3 }, (_, i) => {
      const [r, [x, y, z]] = [radii?.[i] ?? DEFAULT_RADIUS, centers.subarray(3 * i, 3 * i + 3)];
      return matrices.map((matrix) => multiply(matrix, [r, 0, 0, x, 0, r, 0, y, 0, 0, r, z]));
    }),
  );
}
