import type { Bool, Float, Int, Vec3 } from "@rayfarm/jit";

export type CurveForms = Record<"ribbon" | "round" | "spheres", boolean>;

/** What the scene has, so that the walk leaves out the rest. */
export interface TraversalFeatures {
  meshInstances: boolean;
  spheres: boolean;
  /** Absent if there are no curves. They count as mesh instances too. */
  curves?: CurveForms;
  motion: boolean;
  /** Whether any mesh deforms while the shutter is open. */
  deforms?: boolean;
  /** Whether a walk for any hit leaves the blocking triangle's address plus 1 in the ray's record, and its instance. */
  reportsBlocker?: boolean;
  /** Where `applies`, a walk for the nearest hit passes the backs of the triangles that are single-sided. */
  culling?: { applies: Bool; isSingleSided(instance: Int, triangles: Int): Bool };
  /** Whether rays stop at these hits, where some surfaces are not opaque. A sphere's `point` is in its own space. */
  cutouts?: {
    onTriangles(ray: Int, instance: Int, triangles: Int, u: Float, v: Float): Bool;
    onCurves(ray: Int, instance: Int, knots: Int, u: Float): Bool;
    onSpheres(rays: Int, instances: Int, point: Vec3, side: number): Bool;
  };
}
