import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { Color, ColorInput, NormalMap, NumberInput, Texture } from "@rayfarm/scene/frame";
import type { Bsdf } from "../bsdf/bsdf.js";
import type { VolumeCoefficients, VolumeTraits } from "../media/volume.js";

/**
 * Turns a material's plain data into staged code. It runs for every material of its type, and those that emit the same
 * instructions share them. Numbers that go through `inputs` are data, so they keep materials from needing their own.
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
  /**
   * True for the rarer materials of a scene that has very many kinds. Then nothing comes back as a constant, and a
   * definition should give one code to as many materials as it can.
   */
  readonly isGeneral: boolean;
}

export interface SurfacePoint {
  /** White and 1 where the mesh has no vertex colours. */
  readonly vertexColor: Vec3;
  readonly vertexAlpha: Float;
  /** From 0 to 1 for each strand. Absent on other shapes. */
  readonly strandRandom?: Float;
  /** For `emission`: from where the light is received to this point, in the world's space. */
  readonly sight: Vec3;
  /** Given to shaders with `usesRayHistory`. Absent: a light sample, which is none of the kinds, at depth 0. */
  readonly ray?: RayHistory;
}

/** The ray that found a point, by the lobe that sent it, and the bounces of each kind before it. */
export interface RayHistory {
  isCamera: Bool;
  isShadow: Bool;
  isDiffuse: Bool;
  isGlossy: Bool;
  isSingular: Bool;
  isReflection: Bool;
  isTransmission: Bool;
  isVolumeScatter: Bool;
  depth: Float;
  diffuseDepth: Float;
  glossyDepth: Float;
  transmissionDepth: Float;
  transparentDepth: Float;
}

export interface ScatteringPoint extends SurfacePoint {
  /** Toward the camera, in the shading frame. */
  readonly wo: Vec3;
  /** Whether the ray came from outside. */
  readonly frontFace: Bool;
  /** Takes a vector from the mesh's tangent space, as it is before any normal map, to the shading frame. */
  fromTangentSpace(vector: Vec3): Vec3;
  /** The same from the world's space. */
  toShadingFrame: (vector: Vec3) => Vec3;
  /** For a solid: the index of refraction of what borders on it here. Absent: 1. */
  readonly outsideIor?: Float;
  /** For shaders that set `disperses`: the path's wavelength in nanometres. Absent: a shadow ray, which is white. */
  readonly wavelength?: Float;
  /** For `sharedBsdf`: present while code is only being compared. */
  standIn?(make: unknown, parameters: object): Bsdf;
  /** Set on strands, which have no inside to walk through: there subsurface scattering is matte. */
  readonly isThin?: boolean;
  /** Whether the path has had a diffuse bounce. Absent where paths do not count those. */
  readonly isAfterDiffuse?: Bool;
  /** The least alpha (roughness squared) of microfacet lobes, which blurs caustics. Shader graphs obey it. */
  readonly minAlpha?: Float;
  /** Where false, shader graphs leave out their glossy reflection, or their refraction. Absent: true. */
  readonly reflectiveCaustics?: Bool;
  readonly refractiveCaustics?: Bool;
}

/** Plain data, which may differ between materials that share their code. */
export interface Glass {
  /** The most that it has anywhere. */
  roughness: number;
  /** Whether a normal map tilts it. */
  bumpy?: boolean;
  /** Makes the surface the boundary of a solid, whose `absorption` is per unit of length. Absent: a thin wall. */
  interior?: { ior: number; absorption: Color };
}

export interface Shader {
  /** Absent: paths end here. */
  bsdf?: (point: ScatteringPoint) => Bsdf;
  /** Give it if `bsdf` may lead beneath the surface: the white lobe by which such a path comes out again. */
  emergence?: (point: ScatteringPoint) => Bsdf;
  /** The surface's overall colour, for the albedo pass and the denoiser. */
  albedo: Input<Vec3>;
  emission?: {
    /** From both faces. */
    radiance: Input<Vec3>;
    /** About its mean over the surface, which decides how often it is sampled as a light. Absent: it lights nothing. */
    typical?: Color;
    /** Set it if, with no `typical`, it still lights whatever sends a scattered ray to it. */
    unsampled?: boolean;
  };
  /** The chance that a ray stops here. Absent: 1. */
  opacity?: Input<Float>;
  /**
   * The light that passes straight through, on top of what `bsdf` scatters. Unlike with `opacity`, `bsdf`, `emission`
   * and `holdout` are already weighted down for it, so a path that stops here by chance divides by that chance.
   */
  transparent?: Input<Vec3>;
  /** Set it if shadow rays stop here in spite of `transparent`. */
  opaqueToShadows?: boolean;
  /** The share of the camera's view that is cut out of the picture. */
  holdout?: Input<Float>;
  /** Set it if any input reads `point.ray`. */
  usesRayHistory?: boolean;
  /** A tangent-space normal, which tilts the shading frame. */
  normal?: Input<Vec3>;
  /** For a material that fills a shape. Its point has no surface. */
  volume?: Input<VolumeCoefficients>;
  volumeTraits?: VolumeTraits;
  /** Set it if `bsdf` lets light through as glass does. Shadow rays then take its `specularTransmission`. */
  glass?: Glass;
  /** Set it if what `bsdf` transmits depends on `point.wavelength`. */
  disperses?: boolean;
  /** Set it if `bsdf` calls `fromTangentSpace`. */
  usesTangents?: boolean;
}
