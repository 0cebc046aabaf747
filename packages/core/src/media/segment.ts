import type { Bool, Float, Int, Vec3 } from "@rayfarm/jit";

/** The part of a ray that runs through one set of media. */
export interface MediumRay {
  /** Handles of `Medium` records, with any zeros last. */
  media: readonly Int[];
  origin: Vec3;
  /** A unit vector. */
  direction: Vec3;
  start: Float;
  end: Float;
  time: Float;
  /** For the random numbers of tracking, of which there may be any number. */
  seed: Int;
}

/** The sum of all media at a point. */
export interface Mixture {
  extinction: Vec3;
  scattering: Vec3;
  emission: Vec3;
  /** One scatterer, drawn in proportion to its strength: its coefficient over that chance, and its anisotropy. */
  drawnScattering: Vec3;
  anisotropy: Float;
}

/** Gives the mixture at this distance along the ray. `u` draws its scatterer. */
export type MixtureAt = (ray: MediumRay, distance: Float, u: Float) => Mixture;

/** A point where light is scattered into the ray. */
export interface InScattering {
  distance: Float;
  /** Transmittance times the scattering coefficient; for a sample, over its density. */
  weight: Vec3;
  anisotropy: Float;
  /** That of `sampleInScattering`, or a stand-in for it that is only good for MIS weights. */
  pdf: Float;
}

/** What the media do to a path along one ray. All is relative to the throughput at the start. */
export interface Segment {
  emission: Vec3;
  /** Whether the path scatters, and where. If not, it reaches the end. */
  scatters: Bool;
  distance: Float;
  anisotropy: Float;
  /** For its throughput, there or at the end. */
  weight: Vec3;
  sampleInScattering(u: Float): InScattering;
  inScatteringAt(distance: Float): InScattering;
  /** Somewhere that light is worth looking for, whatever the other samples are. */
  typicalDistance(u: Float): Float;
}

/** One way of following rays through media. */
export interface MediumSampler {
  /** How often a segment's `sampleInScattering` gives something new. */
  readonly inScatteringSamples: number;
  /** How wide a segment must look from a lamp, in radians, for `inScatteringAt` to be worth its cost. */
  readonly leastLampAngle: number;
  /** `u.x` is for the distance. Where the path may not scatter, it gets the transmittance as its weight. */
  follow(ray: MediumRay, throughput: Vec3, mayScatter: Bool, u: Vec3): Segment;
  transmittance(ray: MediumRay): Vec3;
}
