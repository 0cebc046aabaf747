import { SceneError } from "./error.js";

/** Input past these is refused before memory is set aside for it. docs/formats.md lists them. */
export const LIMITS = {
  pictureSide: 32_768,
  picturePixels: 16_384 * 16_384,
  samples: 1_048_576,
  bounces: 1024,
  frameNumber: 1_000_000,
  frameCount: 100_000,
  /** In one model, counting an instanced mesh once. */
  triangles: 50_000_000,
  vertices: 150_000_000,
  /** In one object of curves or points. */
  curvePoints: 50_000_000,
  instances: 2_000_000,
  lightGroups: 64,
  nodeDepth: 1000,
  /** In one shader graph, and in one chain of its links. */
  graphNodes: 10_000,
  graphDepth: 500,
  texturePixels: 16_384 * 16_384,
  /** The numbers in one grid's leaves, and the voxels of the box around them. */
  voxels: 256 * 1024 * 1024,
  voxelBox: 2048 * 2048 * 2048,
  imageChannels: 1024,
  environmentPixels: 16_384 * 8192,
  /** Entries along each axis of a 3D LUT. */
  lutSide: 129,
  lutBytes: 128 * 1024 * 1024,
  yamlAliases: 10_000,
  jsonBytes: 256 * 1024 * 1024,
  yamlBytes: 16 * 1024 * 1024,
  polygonCorners: 100_000,
  /** The size of any coordinate or intensity, so that its square fits a 32-bit float. */
  magnitude: 1e15,
  /** What Node reads in one piece. */
  fileBytes: 2 * 1024 * 1024 * 1024 - 1,
  /** The arrays of one glTF file, once decompressed. */
  decodedBytes: 4 * 1024 * 1024 * 1024,
} as const;

/** Refuses `count` things, such as "triangles", if that is over `limit`. */
export function checkLimit(place: string, count: number, things: string, limit: number): void {
  if (count <= limit) return;
  const [found, allowed] = [count, limit].map((number) => number.toLocaleString("en-US"));
  throw new SceneError(`${place}: ${found} ${things} is over the limit of ${allowed}.`);
}
