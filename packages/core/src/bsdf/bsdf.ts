import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { SubsurfaceSample } from "./subsurface-sample.js";

/**
 * How one point scatters light toward one direction, `wo`, which is given when the BSDF is made.
 *
 * Directions are unit vectors in the shading frame and point away from the surface: `wo` toward the camera, `wi`
 * toward the light. +z is the normal on the side that the ray came from, so wo.z > 0, and wi.z < 0 is transmission.
 * Refraction leaves out the η² by which radiance is squeezed, since it cancels on the way out of a solid.
 * Results are finite and never negative for any unit `wi`.
 */
export interface Bsdf {
  /** Whether every lobe is a delta. Then lights are not sampled, and no code for `evaluate` is emitted. */
  readonly allDelta: boolean;
  /** Whether `evaluate` can be above zero for wi.z < 0. Only then are lights behind the surface sampled. */
  readonly transmits: boolean;
  evaluate(wi: Vec3): BsdfValue;
  /** `u` is uniform in [0, 1)³. Its x and y are stratified together, for the direction; z is for choosing a lobe. */
  sample(u: Vec3): BsdfSample;
  /** For shadow rays: what it lets through, taken as smooth. Absent: nothing. */
  specularTransmission?(): SpecularTransmission;
}

export interface SpecularTransmission {
  color: Vec3;
  /** The share that a solid's boundary sends back instead. */
  reflectance: Float;
}

export interface BsdfValue {
  /** f · |cos θi|. Delta lobes give zero. */
  value: Vec3;
  /** The part of `value` that diffuse lobes give. Absent: none. */
  diffuse?: Vec3;
  /** The density of `sample`, per solid angle, without delta lobes. */
  pdf: Float;
}

export interface BsdfSample {
  wi: Vec3;
  /** f · |cos θi| / pdf. Black ends the path. */
  weight: Vec3;
  /** As `evaluate` gives it for `wi`; unused for a delta lobe. */
  pdf: Float;
  isDelta: Bool;
  /** Whether the lobe that was drawn is diffuse, on either side. All others are glossy. */
  isDiffuse: Bool;
  /** Absent if no lobe leads beneath the surface. */
  subsurface?: SubsurfaceSample;
  /** For a fibre, whose lobes go to both sides: whether the bounce counts as transmission. Absent: if wi.z < 0. */
  isTransmission?: Bool;
}
