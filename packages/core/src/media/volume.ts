import type { Float, Vec3 } from "@rayfarm/jit";

/** What a medium does at one point, per unit of length. */
export interface VolumeCoefficients {
  absorption: Vec3;
  /** Radiance. */
  emission: Vec3;
  /** Each has a Henyey-Greenstein phase function, whose mean cosine is `anisotropy`. */
  scatterers: readonly { scattering: Vec3; anisotropy: Float }[];
}

/** Plain data, which may differ between materials that share their code. */
export interface VolumeTraits {
  /** Whether it differs within an object. If none does, distances are drawn in closed form. */
  varies: boolean;
  /** If not, it only absorbs and emits. */
  scatters: boolean;
  /** Along the longest side of its finest grid. */
  voxels?: number;
}
