import type { NodeTypeName, NodeTypes } from "@rayfarm/scene/graph";
import type { SurfaceGeometry } from "../shading/geometry.js";
import type { AttributeName } from "../shading/object-record.js";
import type { ImageSampler } from "../textures/image-sampler.js";
import type { VoxelSampler } from "../textures/voxels.js";
import type { InputsOf, OutputsOf, PropertiesOf } from "./node.js";

type Output<Type extends NodeTypeName> = keyof NodeTypes[Type]["outputs"];

export interface SurfaceContext<Type extends NodeTypeName> {
  /** Whether any link reads this output. */
  wants: (output: Output<Type>) => boolean;
  surface: SurfaceGeometry;
  /** Of a node with an `image` property. */
  image: ImageSampler;
  /** Of a node with a `voxels` property. */
  voxels: VoxelSampler;
  /** The node's inputs at a point nearby. */
  inputsAt(surface: SurfaceGeometry): InputsOf<Type>;
}

/** A node that reads the surface, the ray or an image, and so is never folded into a constant. */
export interface SurfaceNode<Type extends NodeTypeName> {
  outputs(inputs: InputsOf<Type>, properties: PropertiesOf<Type>, context: SurfaceContext<Type>): OutputsOf<Type>;
  /** All that it may ask `surface.attribute` for, or that `surface.generated` needs. The loader looks them up. */
  attributes?(properties: PropertiesOf<Type>, wants: (output: Output<Type>) => boolean): AttributeName[];
  /** Set these if it reads `surface.tangentSpace` or `surface.ray`. */
  readsTangents?: boolean;
  readsRay?: boolean;
  /** Set it if it calls `inputsAt`. At the points nearby it then keeps its value, or chains of them would triple. */
  differentiates?: boolean;
}
