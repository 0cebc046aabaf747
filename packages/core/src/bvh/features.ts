import type { Bool, Float, Int, Vec3 } from "@rayfarm/jit";

/** What the scene has, so that the walk leaves out the rest. */
export interface TraversalFeatures {
  meshInstances: boolean;
  spheres: boolean;
  motion: boolean;
  /** Whether rays stop at these hits, where some surfaces are not opaque. A sphere's `point` is in its own space. */
  cutouts?: {
    onTriangles(ray: Int, instance: Int, triangles: Int, u: Float, v: Float): Bool;
    onSpheres(rays: Int, instances: Int, point: Vec3, side: number): Bool;
  };
}
