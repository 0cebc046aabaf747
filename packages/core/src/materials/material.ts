import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { Color, ColorInput, NormalMap, NumberInput, Texture } from "@rayfarm/scene/frame";
import type { Bsdf } from "../bsdf/bsdf.js";

/**
 * Turns a material's plain data into staged code. It runs for every material of its type; those that ask `inputs`
 * for the same things share the code of the first. So the code may depend on the data only through `inputs`.
 */
export type MaterialDefinition<Data> = (material: Data, inputs: MaterialInputs) => Shader;

/** Something that can be looked up at a point of a surface. */
export type Input<T> = (point: SurfacePoint) => T;

/** Untextured zeros and ones come back as constants, so code can leave out a lobe by testing `.constant`. */
export interface MaterialInputs {
  number(input: number | NumberInput): Input<Float>;
  color(input: Color | ColorInput): Input<Vec3>;
  texture(texture: Texture): Input<{ rgb: Vec3; alpha: Float }>;
  /** A tangent-space normal of any length. */
  normalMap(map: NormalMap): Input<Vec3>;
  /** Gives `value` back. Pass through it whatever a JavaScript `if` in the definition tests. */
  choice<T extends boolean | string>(value: T): T;
}

export interface SurfacePoint {
  /** White and 1 where the mesh has no vertex colours. */
  readonly vertexColor: Vec3;
  readonly vertexAlpha: Float;
  /** For `emission`: from where the light is received to this point, in the world's space. */
  readonly sight: Vec3;
}

export interface ScatteringPoint extends SurfacePoint {
  /** Toward the camera, in the shading frame. */
  readonly wo: Vec3;
  /** Whether the ray came from outside. */
  readonly frontFace: Bool;
  /** Takes a vector from the mesh's tangent space, as it is before any normal map, to the shading frame. */
  fromTangentSpace(vector: Vec3): Vec3;
}

export interface Shader {
  /** Absent: paths end here. */
  bsdf?: (point: ScatteringPoint) => Bsdf;
  /** The surface's overall colour, for the albedo pass and the denoiser. */
  albedo: Input<Vec3>;
  emission?: {
    /** From both faces. */
    radiance: Input<Vec3>;
    /** About its mean over the surface, which decides how often it is sampled as a light. Absent: it lights nothing. */
    typical?: Color;
  };
  /** The chance that a ray stops here. Absent: 1. */
  opacity?: Input<Float>;
  /** A tangent-space normal, which tilts the shading frame. */
  normal?: Input<Vec3>;
  /** Makes the surface the boundary of a solid that absorbs this much per unit of length. */
  absorption?: Input<Vec3>;
  /** Set it if `bsdf` calls `fromTangentSpace`. */
  usesTangents?: boolean;
}
