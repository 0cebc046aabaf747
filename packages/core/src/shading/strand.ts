/** A point of a strand, or of a cloud's sphere, as shader graphs see it. */
import { type Float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { toLocalAt, toWorldAt } from "../geometry/affine.js";
import { FIXED_TABLES, Knot } from "../geometry/curve-layout.js";
import { Instance } from "../geometry/layout.js";
import { interceptAt, locate, readTable, type SegmentPoint, strandRandomOf } from "../geometry/segment.js";
import type { CurveFormat } from "../shapes/curves.js";
import { unitOr } from "../shapes/surface.js";

/** Positions, directions and the radius are in the tracer's space. */
export class StrandPoint {
  readonly isSphere: boolean;
  /** From 0 to 1 along the segment. Absent on a sphere. */
  readonly u: Float | undefined;
  readonly center: Vec3;
  readonly radius: Float;
  readonly tangent: Vec3;

  constructor(
    form: CurveFormat["form"],
    readonly knot: Int,
    readonly instance: Int,
    position: Vec3,
    time: Float | undefined,
  ) {
    this.isSphere = form === "spheres";
    const toWorld = toWorldAt(instance, time);
    const local: Partial<SegmentPoint> & Pick<SegmentPoint, "position" | "radius"> = this.isSphere
      ? Knot.at(knot).read("position", "radius")
      : locate(knot, toLocalAt(instance, time).point(position), form === "round");
    this.u = local.u;
    this.center = toWorld.point(local.position);
    this.radius = toWorld.direction(vec3(local.radius.mul(Math.sqrt(1 / 3)))).length();
    this.tangent = unitOr(toWorld.direction(local.tangent ?? vec3(0)), vec3(0, 0, 1));
  }

  get random(): Float {
    return strandRandomOf(this.knot);
  }

  get intercept(): Float | undefined {
    return this.u && interceptAt(this.knot, this.u);
  }

  /** In the object's own space. */
  get length(): Float | undefined {
    return this.u && this.attribute(FIXED_TABLES.length).xyz.x;
  }

  /** `offset` is that of its `CurveTable`. */
  attribute(offset: Int | number): { xyz: Vec3; w: Float } {
    return readTable(Instance.at(this.instance).get("curves").add(offset), this.knot, this.u);
  }
}
