/** The geometry at a ray's hit, and where rays that leave it start. */
import { type Bool, type Float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { Affine } from "./affine.js";
import { type Attributes, sphereAttributes, TrianglePoint, type Uv } from "./attributes.js";
import type { VertexFormat } from "./layout.js";

/** Eight roundings of a 32-bit float. */
export const ROUNDING = 1 / (1 << 21);

/** In the world's space. Normals are unit vectors on the side that the ray came from. */
export interface Surface {
  position: Vec3;
  geometricNormal: Vec3;
  normal: Vec3;
  frontFace: Bool;
  /** `position` is within this of the true surface, and so is any later test's idea of that surface. */
  uncertainty: Float;
  /** From the flat triangle to the curved surface that its normals suggest. */
  bulge: Vec3;
}

export interface SurfaceHit extends Surface, Attributes {
  /** With `normal`, the mesh's tangent space. */
  tangent: Vec3;
  bitangent: Vec3;
}

/** How an instance is placed; absent for vertices that are in the world's space. */
export interface Placing {
  toWorld: Affine;
  /** False in lanes whose map is the identity. */
  instanced: Bool;
}

function unitOr(vector: Vec3, fallback: Vec3): Vec3 {
  const squared = vector.lengthSquared();
  return vector.div(squared.sqrt()).where(squared.gt(1e-37).and(squared.lt(1e37)), fallback);
}

const negatedWhere = (vector: Vec3, flip: Bool): Vec3 => vector.neg().where(flip, vector);

/** Rotation mixes the axes, so a mapped point is as uncertain along each as along the worst. */
const mappedUncertainty = (toWorld: Affine, reach: Vec3): Float => toWorld.reach(reach).maxComponent().mul(ROUNDING);

function tangentSpace(normal: Vec3, along: Vec3, up: Vec3): { tangent: Vec3; bitangent: Vec3 } {
  const tangent = unitOr(along.sub(normal.mul(normal.dot(along))), Basis.around(normal).x);
  const across = normal.cross(tangent);
  return { tangent, bitangent: negatedWhere(across, across.dot(up).lt(0)) };
}

/** The directions of rising u and of falling v, which is up in an image. */
function uvDirections([first, second]: Vec3[], [a, b, c]: Uv[]): [Vec3, Vec3] {
  const [du1, dv1, du2, dv2] = [b.u.sub(a.u), b.v.sub(a.v), c.u.sub(a.u), c.v.sub(a.v)];
  const scale = du1.mul(dv2).sub(du2.mul(dv1)).reciprocal();
  return [first.mul(dv2).sub(second.mul(dv1)).mul(scale), first.mul(du2).sub(second.mul(du1)).mul(scale)];
}

/** The weights of the second and third corners, at the triangle's point that is about nearest to `near`. */
function weightsAt(near: Vec3, [a, b, c]: Vec3[]): Uv {
  const [first, second] = [b.sub(a), c.sub(a)];
  const normal = first.cross(second);
  const across = near.sub(a).cross(normal.div(normal.lengthSquared()));
  const u = second.dot(across).neg().clamp(0, 1);
  return { u, v: first.dot(across).clamp(0, u.oneMinus()) };
}

export function triangleSurface(
  format: VertexFormat,
  tangentUvSet: number,
  hit: { triangle: Int; origin: Vec3; direction: Vec3; distance: Float },
  placing?: Placing,
): SurfaceHit {
  const toLocal = placing?.toWorld.inverse();
  const near = hit.origin.sub(placing?.toWorld.translation ?? 0).add(hit.direction.mul(hit.distance));
  const point = new TrianglePoint(format, hit.triangle, (corners) =>
    weightsAt(toLocal?.direction(near) ?? near, corners),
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

/** `near` is about the hit point, in the sphere's own space. */
export function sphereSurface(near: Vec3, direction: Vec3, toWorld: Affine): SurfaceHit {
  const local = unitOr(near, vec3(0, 1, 0));
  const outward = toWorld.forNormals().direction(local).normalize();
  const frontFace = outward.dot(direction).lt(0);
  const normal = negatedWhere(outward, frontFace.not());
  const east = toWorld.direction(vec3(local.z.neg(), 0, local.x));
  const { tangent, bitangent } = tangentSpace(outward, east, toWorld.direction(vec3(0, 1, 0).sub(local.mul(local.y))));
  return {
    ...sphereAttributes(local),
    position: toWorld.point(local),
    geometricNormal: normal,
    normal,
    tangent: negatedWhere(tangent, frontFace.not()),
    bitangent: negatedWhere(bitangent, frontFace.not()),
    frontFace,
    uncertainty: mappedUncertainty(toWorld, vec3(1)),
    bulge: vec3(0),
  };
}

/** Rays steeper than this cosine start on the triangle itself; flatter ones more and more from the bulge. */
const GRAZING = 0.15;

/**
 * Where a ray starts, on the side that the BSDF meant. A tilted normal can still send it toward the surface; then
 * it is not `clear`, and must be allowed to hit what it left, or light would leak through.
 */
export function leave(
  surface: Omit<Surface, "normal" | "frontFace">,
  direction: Vec3,
  transmitted: Bool,
): { origin: Vec3; clear: Bool } {
  const side = negatedWhere(surface.geometricNormal, transmitted);
  const cosine = direction.dot(side);
  const share = transmitted.select(
    0,
    cosine
      .mul(1 / GRAZING)
      .oneMinus()
      .clamp(0, 1),
  );
  const step = side.mul(surface.uncertainty).add(surface.bulge.mul(share));
  return { origin: surface.position.add(step), clear: cosine.gt(0) };
}
