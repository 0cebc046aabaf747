import { type Float, float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import type { Curves } from "@rayfarm/scene/frame";
import { Basis } from "../basis.js";
import type { CurveForms } from "../bvh/features.js";
import { toLocalAt, toWorldAt } from "../geometry/affine.js";
import type { Attributes } from "../geometry/attributes.js";
import { FIXED_TABLES, Knot, KnotFlag } from "../geometry/curve-layout.js";
import { Instance } from "../geometry/layout.js";
import { hasFlag, interceptAt, locate, readTable, strandRandomOf } from "../geometry/segment.js";
import type { Shape } from "./shape.js";
import { mappedUncertainty, negatedWhere, unitOr } from "./surface.js";

/** All of a `Curves` that decides code. */
export interface CurveFormat {
  form: keyof CurveForms;
  hasUvs: boolean;
  hasColors: boolean;
}

export const curveFormatOf = ({ form, uvs, colors }: Curves): CurveFormat => ({
  form: form === "tube" ? "round" : form,
  hasUvs: uvs !== undefined,
  hasColors: colors !== undefined,
});

/** In the shape's own space. */
interface LocalSurface {
  position: Vec3;
  outward: Vec3;
  normal: Vec3;
  tangent: Vec3;
  u?: Float;
}

/** Keeps the normal at a ribbon's very edge on the viewer's side. */
const RIBBON_EDGE = 0.9995;

const SURFACES: Record<CurveFormat["form"], (knot: Int, near: Vec3, direction: Vec3) => LocalSurface> = {
  /** It faces the ray, and has the normals of a cylinder. */
  ribbon(knot, near, direction) {
    const { position, radius, u, tangent: along, axis } = locate(knot, near, false);
    const tangent = unitOr(along, unitOr(axis, vec3(0, 0, 1)));
    const side = unitOr(tangent.cross(direction), Basis.around(tangent).x);
    const offset = near.sub(position).dot(unitOr(axis.cross(direction), side));
    const sin = offset.div(radius).clamp(-RIBBON_EDGE, RIBBON_EDGE);
    const normal = side.mul(sin).add(tangent.cross(side).mul(sin.square().oneMinus().sqrt()));
    return { position: near, outward: normal, normal, tangent, u };
  },
  /** Its normals follow the spline, which hides the corners between the steps. */
  round(knot, near, direction) {
    const { position, radius, u, tangent: along, axis } = locate(knot, near, true);
    const outward = unitOr(near.sub(position), direction.normalize().neg());
    const straight = unitOr(axis, Basis.around(outward).x);
    const tangent = unitOr(along, straight);
    const slope = hasFlag(Knot.at(knot).get("flags"), KnotFlag.capped).select(outward.dot(straight), 0);
    const radial = unitOr(outward.sub(tangent.mul(outward.dot(tangent))), outward);
    const normal = radial.mul(slope.square().oneMinus().max(0).sqrt()).add(tangent.mul(slope));
    return { position: position.add(outward.mul(radius)), outward, normal, tangent, u };
  },
  spheres(knot, near, direction) {
    const { position, radius } = Knot.at(knot).read("position", "radius");
    const outward = unitOr(near.sub(position), direction.normalize().neg());
    const tangent = unitOr(vec3(outward.z.neg(), 0, outward.x), vec3(1, 0, 0));
    return { position: position.add(outward.mul(radius)), outward, normal: outward, tangent };
  },
};

/** Strands or a cloud of spheres, which are always an instance. The tangent runs from root to tip. */
export function curveShape(format: CurveFormat): Shape & CurveFormat {
  const attributesOf = (instance: Int, knot: Int, u: Float | undefined): Attributes => {
    const table = (offset: number): { xyz: Vec3; w: Float } =>
      readTable(Instance.at(instance).get("curves").add(offset), knot, u);
    const { x, y } = format.hasUvs ? table(FIXED_TABLES.uvs).xyz : vec3(u ? interceptAt(knot, u) : 0, 0, 0);
    const { xyz, w } = format.hasColors ? table(FIXED_TABLES.colors) : { xyz: vec3(1), w: float(1) };
    const uv = { u: x, v: y };
    return { uv: [uv, uv], vertexColor: xyz, vertexAlpha: w, strandRandom: strandRandomOf(knot) };
  };
  return {
    ...format,
    type: "curves",
    hasSecondUv: false,
    surfaceAt({ origin, direction, distance, triangle: knot, instance, time }) {
      const [toLocal, toWorld] = [toLocalAt(instance, time), toWorldAt(instance, time)];
      const heading = toLocal.direction(direction);
      const local = SURFACES[format.form](knot, toLocal.point(origin).add(heading.mul(distance)), heading);
      const [outward, smooth] = [local.outward, local.normal].map((each) => toLocal.transposed(each).normalize());
      const isBehind = outward
        .dot(direction)
        .gt(0)
        .and(format.form !== "ribbon");
      const frontFace = isBehind.not().or(format.form !== "spheres");
      const [normal, tangent] = [negatedWhere(smooth, isBehind), toWorld.direction(local.tangent).normalize()];
      return {
        ...attributesOf(instance, knot, local.u),
        position: toWorld.point(local.position),
        geometricNormal: negatedWhere(outward, isBehind),
        normal,
        tangent,
        bitangent: unitOr(normal.cross(tangent), Basis.around(normal).y),
        frontFace,
        uncertainty: mappedUncertainty(toWorld, local.position.abs()),
        bulge: vec3(0),
      };
    },
    attributesAt: (place) =>
      "knot" in place
        ? () => attributesOf(place.instance, place.knot, format.form === "spheres" ? undefined : place.u)
        : undefined,
  };
}
