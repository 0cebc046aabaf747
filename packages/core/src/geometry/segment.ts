/** A strand between two knots, as staged code: a Catmull-Rom spline of position and radius, cut into straight steps. */
import * as jit from "@rayfarm/jit";
import { type Bool, type Float, float, type Int, int, variable, type Vec3, vec3 } from "@rayfarm/jit";
import { jenkins } from "../nodes/texture/hashes.js";
import { CurveTable, Knot, KnotFlag, STEPS_MASK } from "./curve-layout.js";
import { VertexRow } from "./layout.js";

/** A point of a strand's axis. */
export interface Ball {
  position: Vec3;
  radius: Float;
}

export const hasFlag = (flags: Int, flag: number): Bool => flags.and(flag).ne(0);

/** The addresses of a segment's four control points. At a strand's ends, the last one is repeated. */
export function controlsOf(knot: Int, flags: Int): Int[] {
  const unless = (flag: number): Int => hasFlag(flags, flag).select(int(0), Knot.size);
  const next = knot.add(unless(KnotFlag.sphere));
  return [knot.sub(unless(KnotFlag.first)), knot, next, next.add(unless(KnotFlag.last))];
}

export const mixBalls = (a: Ball, b: Ball, share: Float): Ball => ({
  position: a.position.mix(b.position, share),
  radius: a.radius.mix(b.radius, share),
});

export class Spline {
  /** Of the powers of the parameter, from 0 to 3, for x, y, z and the radius. */
  readonly #coefficients: Float[][];

  /** `controls` holds the four control values of each of x, y, z and the radius. */
  constructor(controls: readonly (readonly Float[])[]) {
    this.#coefficients = controls.map(([p0, p1, p2, p3]) => {
      const [from, to, chord] = [p2.sub(p0).mul(0.5), p3.sub(p1).mul(0.5), p2.sub(p1)];
      const cubic = from.add(to).sub(chord.add(chord));
      return [p1, from, chord.sub(from).sub(cubic), cubic];
    });
  }

  static at(knot: Int, flags: Int): Spline {
    const balls = controlsOf(knot, flags).map((address) => Knot.at(address).read("position", "radius"));
    const axes = [0, 1, 2].map((axis) => balls.map(({ position }) => position.components[axis]));
    return new Spline([...axes, balls.map(({ radius }) => radius)]);
  }

  ballAt(t: Float): Ball {
    const [x, y, z, radius] = this.#coefficients.map(([a, b, c, d]) => d.mul(t).add(c).mul(t).add(b).mul(t).add(a));
    return { position: vec3(x, y, z), radius: radius.max(0) };
  }

  derivativeAt(t: Float): Vec3 {
    const [x, y, z] = this.#coefficients.map(([, b, c, d]) => d.mul(t).mul(3).add(c.add(c)).mul(t).add(b));
    return vec3(x, y, z);
  }
}

/** Where on a segment a point of its surface lies. */
export interface SegmentPoint extends Ball {
  /** From 0 to 1 along the segment. */
  u: Float;
  /** Of the straight step, and of the spline. Neither is of unit length. */
  axis: Vec3;
  tangent: Vec3;
}

/** Finds the ball of the steps that touches `point`. A ribbon's is simply the nearest. */
export function locate(knot: Int, point: Vec3, isRound: boolean): SegmentPoint {
  const flags = Knot.at(knot).get("flags");
  const [spline, steps] = [Spline.at(knot, flags), flags.and(STEPS_MASK).toFloat()];
  const [step, least, u] = [variable(float(0)), variable(float(Infinity)), variable(float(0))];
  const [position, radius, axis] = [variable(point), variable(float(0)), variable(vec3(0))];
  jit.repeatWhile(
    () => step.get().lt(steps),
    () => {
      const [a, b] = [0, 1].map((end) => spline.ballAt(step.get().add(end).div(steps)));
      const [edge, taper] = [b.position.sub(a.position), isRound ? b.radius.sub(a.radius) : float(0)];
      const along = point.sub(a.position).dot(edge).add(a.radius.mul(taper));
      const share = along.div(edge.lengthSquared().sub(taper.square())).clamp(0, 1);
      const ball = mixBalls(a, b, share);
      const gap = point
        .sub(ball.position)
        .length()
        .sub(isRound ? ball.radius : 0);
      jit.when(gap.lt(least.get()), () => {
        least.set(gap);
        u.set(step.get().add(share).div(steps));
        position.set(ball.position);
        radius.set(ball.radius);
        axis.set(edge);
      });
      step.update((count) => count.add(1));
    },
  );
  const tangent = axis.get().where(steps.eq(1), spline.derivativeAt(u.get()));
  return { position: position.get(), radius: radius.get(), u: u.get(), axis: axis.get(), tangent };
}

/** From 0 at the root to 1 at the tip, by length. */
export function interceptAt(knot: Int, u: Float): Float {
  return Knot.at(knot).get("intercept").mix(Knot.at(knot, Knot.size).get("intercept"), u);
}

/** From 0 to 1: the number that Cycles gives this strand or point. */
export function strandRandomOf(knot: Int): Float {
  const bits = jenkins([Knot.at(knot).get("strand"), int(0)]);
  return bits
    .shr(8)
    .toFloat()
    .mul(1 / (1 << 24));
}

/** One number stands for three, and a missing fourth is 1. `u` is absent on a sphere. */
export function readTable(table: Int, knot: Int, u: Float | undefined): { xyz: Vec3; w: Float } {
  const { values, width, perPoint, origin } = CurveTable.at(table).read();
  const index = perPoint
    .ne(0)
    .select(knot.sub(origin).shr(Math.log2(Knot.size)), Knot.at(knot).get("strand").sub(origin));
  const rowAt = (item: Int): Float[] => {
    const { xyz, w } = VertexRow.at(values.add(item.mul(width).mul(jit.WORD))).read();
    return [...xyz.components, w];
  };
  const next = u && rowAt(index.add(perPoint));
  const [x, y, z, w] = rowAt(index).map((value, i) => (u && next ? value.mix(next[i], u) : value));
  return { xyz: vec3(x, y, width.gt(2).select(z, 0)).where(width.gt(1), x), w: width.eq(4).select(w, 1) };
}
