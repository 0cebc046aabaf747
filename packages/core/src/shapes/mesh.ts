import type { Bool, Float, Int, Vec3 } from "@rayfarm/jit";
import { type Affine, toWorldAt } from "../geometry/affine.js";
import { TrianglePoint, type Uv } from "../geometry/attributes.js";
import type { VertexFormat } from "../geometry/layout.js";
import { type PoseTime, poseTimeOf } from "../geometry/poses.js";
import { globals } from "../globals.js";
import type { Shape } from "./shape.js";
import { mappedUncertainty, negatedWhere, ROUNDING, type SurfaceHit, tangentSpace, unitOr } from "./surface.js";

/** Triangles whose vertices have this format. */
export function meshShape(format: VertexFormat): Shape & { format: VertexFormat } {
  return {
    type: "mesh",
    format,
    deforms: format.deforms,
    hasSecondUv: format.uv1 !== undefined,
    hasColors: format.colors !== undefined,
    surfaceAt(hit, tangentUvSet) {
      const placing = hit.instanced
        ? { toWorld: toWorldAt(hit.instance, hit.time), instanced: hit.instance.ne(globals().get("world")) }
        : undefined;
      const pose = format.deforms && hit.time && poseTimeOf(hit.instance, hit.time);
      return triangleSurface(format, tangentUvSet, hit, placing, pose);
    },
    attributesAt: (place) =>
      "triangle" in place ? () => new TrianglePoint(format, place.triangle, place).attributes() : undefined,
  };
}

/** How an instance is placed; absent for vertices that are in the world's space. */
interface Placing {
  toWorld: Affine;
  /** False in lanes whose map is the identity. */
  instanced: Bool;
}

/** The directions of rising u and of falling v, which is up in an image. */
function uvDirections([first, second]: Vec3[], [a, b, c]: Uv[]): [Vec3, Vec3] {
  const [du1, dv1, du2, dv2] = [b.u.sub(a.u), b.v.sub(a.v), c.u.sub(a.u), c.v.sub(a.v)];
  const scale = du1.mul(dv2).sub(du2.mul(dv1)).reciprocal();
  return [first.mul(dv2).sub(second.mul(dv1)).mul(scale), first.mul(du2).sub(second.mul(du1)).mul(scale)];
}

/** The weights of the second and third corners, at the triangle's point that is about nearest to `near`. */
export function weightsAt(near: Vec3, [a, b, c]: Vec3[]): Uv {
  const [first, second] = [b.sub(a), c.sub(a)];
  const normal = first.cross(second);
  const across = near.sub(a).cross(normal.div(normal.lengthSquared()));
  const u = second.dot(across).neg().clamp(0, 1);
  return { u, v: first.dot(across).clamp(0, u.oneMinus()) };
}

function triangleSurface(
  format: VertexFormat,
  tangentUvSet: number,
  hit: { triangle: Int; origin: Vec3; direction: Vec3; distance: Float },
  placing?: Placing,
  pose?: PoseTime,
): SurfaceHit {
  const toLocal = placing?.toWorld.inverse();
  const near = hit.origin.sub(placing?.toWorld.translation ?? 0).add(hit.direction.mul(hit.distance));
  const point = new TrianglePoint(
    format,
    hit.triangle,
    (corners) => weightsAt(toLocal?.direction(near) ?? near, corners),
    pose,
  );
  const [a, b, c] = point.vertices.map(({ position }) => position);
  const edges = [b.sub(a), c.sub(a)];
  const local = a.add(edges[0].mul(point.weights[1]).add(edges[1].mul(point.weights[2])));
  const forNormals = placing?.toWorld.forNormals();
  const mapNormal = (normal: Vec3): Vec3 => forNormals?.direction(normal) ?? normal;
  const mapDirection = (vector: Vec3): Vec3 => placing?.toWorld.direction(vector) ?? vector;

  const outward = unitOr(mapNormal(edges[0].cross(edges[1])), hit.direction.neg());
  const frontFace = outward.dot(hit.direction).lt(0);
  const geometricNormal = negatedWhere(outward, frontFace.not());
  const blended = point.blendVectors(point.vertices.map(({ normal }) => normal));
  const smooth = unitOr(mapNormal(blended), outward);
  const flipped = smooth.dot(geometricNormal).lt(0);

  // Hanika 2021, "Hacking the Shadow Terminator": onto each vertex's tangent plane, where the point is below it.
  const bulge = point.blendVectors(
    point.vertices.map(({ position, normal }) => {
      const height = position.sub(local).dot(normal);
      return normal.mul(height.lt(0).xor(flipped).select(0, height));
    }),
  );

  const extent = edges[0].abs().add(edges[1].abs());
  const reach = a.abs().add(extent.maxComponent());
  const direct = geometricNormal.abs().dot(reach).mul(ROUNDING);

  const stored = format.tangents === undefined ? undefined : point.rows(format.tangents);
  const along = stored && point.blendVectors(stored.map(({ xyz }) => xyz));
  const [tangentward, upward] =
    stored === undefined || along === undefined
      ? uvDirections(edges, point.uvs(tangentUvSet))
      : [along, blended.cross(along).mul(stored[0].w)];
  const { tangent, bitangent } = tangentSpace(smooth, mapDirection(tangentward), mapDirection(upward));

  return {
    ...point.attributes(),
    position: placing?.toWorld.point(local) ?? local,
    geometricNormal,
    normal: negatedWhere(smooth, flipped),
    tangent: negatedWhere(tangent, flipped),
    bitangent: negatedWhere(bitangent, flipped),
    frontFace,
    uncertainty: placing?.instanced.select(mappedUncertainty(placing.toWorld, reach), direct) ?? direct,
    bulge: mapDirection(bulge),
  };
}
