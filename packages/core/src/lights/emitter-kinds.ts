/** Triangles and spheres whose material emits. */
import {
  type Bool,
  type Float,
  float,
  type Int,
  type StagedFields,
  struct,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { sphereDistances } from "../bvh/sphere-test.js";
import { toLocalAt, toWorldAt } from "../geometry/affine.js";
import { Triangle } from "../geometry/layout.js";
import { poseTimeOf, vertexAt } from "../geometry/poses.js";
import { ROUNDING } from "../shapes/surface.js";
import { globals } from "../globals.js";
import { coneHeight, conePdf, sampleCone } from "../sampling.js";
import { type LightKind, type Receiver, recordBytesOf, SHADOW_REACH } from "./light.js";
import { SphericalTriangle } from "./spherical-triangle.js";

/** `uncertainty` is that of the light's surface, and `cosine` that of the ray's angle with its normal. */
const shortOf = (distance: Float, uncertainty: Float, cosine: Float): Float =>
  distance.mul(SHADOW_REACH).sub(uncertainty.div(cosine)).max(distance.mul(0.5));

const partAt = (offset: Int): Int => offset.add(globals().get("parts"));

const triangleRecord = struct({
  a: "vec3",
  part: "int",
  ab: "vec3",
  triangle: "int",
  ac: "vec3",
  instance: "int",
  /** For a triangle of a closed, opaque mesh: that mesh's box, and the sign that turns ab × ac outward. Else 0. */
  low: "vec3",
  outward: "float",
  high: "vec3",
});
export type TriangleFields = typeof triangleRecord.fields;

/** From outside its box, a closed mesh hides its own far side. Samples there are dropped before they cost a ray. */
function isHidden({ low, high, outward }: StagedFields<TriangleFields>, from: Vec3, normalAlongSight: Float): Bool {
  return normalAlongSight
    .mul(outward)
    .gt(0)
    .and(low.sub(from).max(from.sub(high)).maxComponent().gt(0));
}

/** A triangle whose edges, squared, sum to less than this share of its squared distance is sampled as well by area. */
const NEAR = 1;
/** Outside these, 32-bit floats cannot invert the solid angle. */
const [LEAST_SOLID_ANGLE, MOST_SOLID_ANGLE] = [0.02, 6.2];

/** Stages `use` for the lanes that sample the triangle by solid angle. */
function ifNear(toCorner: Vec3, ab: Vec3, ac: Vec3, use: (triangle: SphericalTriangle) => void): void {
  const toCenter = toCorner.add(ab.add(ac).mul(1 / 3));
  when(ab.lengthSquared().add(ac.lengthSquared()).gt(toCenter.lengthSquared().mul(NEAR)), () => {
    const triangle = new SphericalTriangle([toCorner, toCorner.add(ab), toCorner.add(ac)]);
    const { solidAngle, isWellConditioned } = triangle;
    when(solidAngle.gt(LEAST_SOLID_ANGLE).and(solidAngle.lt(MOST_SOLID_ANGLE)).and(isWellConditioned), () =>
      use(triangle),
    );
  });
}

/** A deforming triangle's first corner, and the edges from it. */
function posedEdges(triangle: Int, instance: Int, time: Float | undefined): Vec3[] {
  const pose = time && poseTimeOf(instance, time);
  const [a, b, c] = Object.values(Triangle.at(triangle).read("a", "b", "c")).map((at) => vertexAt(at, pose).position);
  return [a, b.sub(a), c.sub(a)];
}

/** A blurred triangle's corners are in its instance's space; all others are in the world's. */
function triangleKind(name: string, { blurred = false, deforms = false, large = false }): LightKind<TriangleFields> {
  const cornersOf = (light: StagedFields<TriangleFields>, { time }: Receiver): Vec3[] => {
    const { instance, triangle } = light;
    const [a, ab, ac] = deforms ? posedEdges(triangle, instance, time) : [light.a, light.ab, light.ac];
    if (!blurred) return [a, ab, ac];
    const toWorld = toWorldAt(instance, time);
    return [toWorld.point(a), toWorld.direction(ab), toWorld.direction(ac)];
  };
  return {
    name,
    record: triangleRecord,
    sample(light, receiver, x, y, surfaces) {
      const [a, ab, ac] = cornersOf(light, receiver);
      const toCorner = a.sub(receiver.position);
      const normal = ab.cross(ac);
      // Heitz 2019, "A Low-Distortion Map Between Triangle and Square".
      const above = y.gt(x);
      const weights = [x, y].map((part) => variable(part.sub(above.select(x, y).mul(0.5))));
      const solidAngle = variable(float(0));
      if (large)
        ifNear(toCorner, ab, ac, (triangle) => {
          const toward = triangle.sample(x, y);
          const across = toCorner.cross(toward).div(toward.dot(normal));
          const along = across.dot(ac).clamp(0, 1);
          weights[0].set(along);
          weights[1].set(across.dot(ab).neg().clamp(0, along.oneMinus()));
          solidAngle.set(triangle.solidAngle);
        });
      const [u, v] = weights.map((weight) => weight.get());
      const sight = a.add(ab.mul(u)).add(ac.mul(v)).sub(receiver.position);
      const squared = sight.lengthSquared();
      const distance = squared.sqrt();
      const direction = sight.div(distance);
      const projected = normal.dot(direction).abs();
      const byArea = squared.mul(2).div(projected);
      const pdf = large ? solidAngle.get().gt(0).select(solidAngle.get().reciprocal(), byArea) : byArea;
      const radiance = surfaces.radiance(
        partAt(light.part),
        { triangle: light.triangle, u, v, time: blurred ? receiver.time : undefined },
        sight,
        receiver.lampsOnly,
      );
      const reach = a.abs().add(ab.abs()).add(ac.abs()).maxComponent();
      return {
        direction,
        distance: shortOf(distance, reach.mul(2 * ROUNDING), projected.div(normal.length())),
        weight: vec3(0).where(isHidden(light, receiver.position, normal.dot(direction)), radiance.div(pdf)),
        pdf,
      };
    },
    pdf(light, receiver, hit) {
      const [a, ab, ac] = cornersOf(light, receiver);
      const sight = hit.position.sub(receiver.position);
      const squared = sight.lengthSquared();
      const facing = ab.cross(ac).dot(sight);
      const pdf = variable(squared.mul(squared.sqrt()).mul(2).div(facing.abs()));
      if (large) ifNear(a.sub(receiver.position), ab, ac, ({ solidAngle }) => pdf.set(solidAngle.reciprocal()));
      return isHidden(light, receiver.position, facing).select(0, pdf.get());
    },
  };
}

export const triangleLight = triangleKind("triangle", {});
/** One that may fill much of a point's sky. */
export const largeTriangleLight = triangleKind("large triangle", { large: true });
export const blurredTriangleLight = triangleKind("blurred triangle", { blurred: true });
export const deformingTriangleLight = triangleKind("deforming triangle", { blurred: true, deforms: true });

const sphereRecord = struct({ part: "int", instance: "int" });
export type SphereFields = typeof sphereRecord.fields;

/** Nearer than this to the surface, by squared radii, every direction is sampled. */
const INSIDE = 1.0001;

function coneAround(origin: Vec3): Float {
  const squared = origin.lengthSquared();
  return squared.gt(INSIDE).select(coneHeight(squared.reciprocal()), 2);
}

/**
 * Directions are drawn in the sphere's own space, evenly within the cone that it fills. A linear map M takes a unit
 * direction d to M d and multiplies its density by |M d|³ / |det M|, so ellipsoids come free.
 */
export const sphereLight: LightKind<SphereFields> = {
  name: "sphere",
  record: sphereRecord,
  sample(light, receiver, u, v, surfaces) {
    const origin = toLocalAt(light.instance, receiver.time).point(receiver.position);
    const toWorld = toWorldAt(light.instance, receiver.time);
    const height = coneAround(origin);
    const axis = origin
      .normalize()
      .neg()
      .where(height.lt(2), vec3(0, 0, 1));
    const local = Basis.around(axis).toWorld(sampleCone(u, v, height));
    const stretched = toWorld.direction(local);
    const stretch = stretched.length();
    const rounding = toWorld
      .reach(vec3(1))
      .maxComponent()
      .mul(2 * ROUNDING);
    const [near, far] = sphereDistances(origin, local, height.lt(0));
    const cosine = far.sub(near).mul(0.5);
    // A receiver on the sphere is itself one of the two crossings, on whichever side rounding has put it.
    const isAhead = (crossing: Float): Bool => crossing.mul(stretch).mul(cosine).gt(rounding);
    const along = isAhead(near).select(near, isAhead(far).select(far, 0));
    const pdf = conePdf(height).mul(stretch.mul(stretch.square())).div(toWorld.determinant().abs());
    const onSphere = origin.add(local.mul(along));
    const uncertainty = rounding.add(along.mul(stretch).mul(2 * ROUNDING));
    const radiance = surfaces.radiance(partAt(light.part), { onSphere }, stretched.mul(along), receiver.lampsOnly);
    return {
      direction: stretched.div(stretch),
      distance: shortOf(along.mul(stretch), uncertainty, cosine),
      weight: radiance.div(pdf).where(along.gt(0), vec3(0)),
      pdf,
    };
  },
  pdf(light, receiver, hit) {
    const toLocal = toLocalAt(light.instance, receiver.time);
    const local = toLocal.direction(hit.position.sub(receiver.position).normalize());
    const shrink = local.length();
    const height = coneAround(toLocal.point(receiver.position));
    // From outside, samples take the near side. Only scattered rays find the far side of a sphere that is not opaque.
    const onFarSide = height.lt(2).and(toLocal.point(hit.position).dot(local).gt(0));
    return onFarSide.select(0, conePdf(height).mul(toLocal.determinant().abs()).div(shrink.mul(shrink.square())));
  },
};

/** The stride of emitters' records, by which a triangle's is found from its part's first. */
export const EMITTER_BYTES = Math.max(recordBytesOf(triangleLight), recordBytesOf(sphereLight));
