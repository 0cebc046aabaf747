/** A shader graph as the tracer is told it. */
import type { Image, Matrix, Vector } from "../frame-values.js";

export interface GraphMaterial {
  type: "nodes";
  /** Only those that an output depends on, each after those that it links to. */
  nodes: readonly GraphNode[];
  surface?: Link;
  volume?: Link;
  /** Set by the tracer on a copy whose `surface` is the medium. */
  isVolume?: boolean;
  /** A vector in the world's space. */
  displacement?: Link;
  /** `bump` tilts the normal as if the surface had moved, `displacement` moves its vertices. Absent: `bump`. */
  displacementMethod?: "bump" | "displacement" | "both";
  /** With `both`: slopes are heights of the world over lengths of the object, so its scale changes them. Cycles does so. */
  objectSpaceBump?: boolean;
  /** Whether emission is sampled as a light. If not, only scattered rays find it. */
  emissionSampling: boolean;
  /** Whether shadow rays pass where the surface is transparent. */
  transparentShadow: boolean;
  /** Whether tilted normals are kept from reflecting into the surface and from casting hard terminators. */
  bumpMapCorrection: boolean;
}

export interface GraphNode {
  /** A key of `NODE_TYPES`. */
  type: string;
  /** A number for a float, and three for a vector or a colour. Absent: an implicit input, or no shader. */
  inputs: Readonly<Record<string, number | Vector | Link | undefined>>;
  properties: Readonly<Record<string, string | boolean | Float32Array | GraphImage | VoxelGrid>>;
}

/** An output of the node with this index. Its type may differ from the input's, unless it is a shader. */
export interface Link {
  node: number;
  output: string;
}

/** Voxels in bricks of nine a side, of which neighbours share a layer. In a brick, z runs fastest after the channels. */
export interface VoxelGrid {
  channels: 1 | 3;
  /** To voxels from the first brick's corner. */
  toIndex: Matrix;
  /** In bricks. */
  size: Vector;
  /** The number of the brick at each place, with z running fastest. Brick 0 is all zeros. */
  table: Uint32Array;
  bricks: Float32Array;
}

export interface GraphImage {
  /** One image as tile 0, or UDIM tiles by their numbers from 1001 up. None: the image is missing. */
  tiles: ReadonlyMap<number, Image>;
  /** `non-color` is linear, and its alpha never touches its colour. */
  colorSpace: "srgb" | "linear" | "non-color";
  alphaMode: "straight" | "premul" | "channel-packed" | "none";
}
