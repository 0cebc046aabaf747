/** One ray against four capsules of the tree, and against one segment of a strand or one sphere of a cloud. */
import * as jit from "@rayfarm/jit";
import { type Bool, broadcast, type Float, float, type Int, int, loadFloats, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { Knot, KnotFlag, STEPS_MASK } from "../geometry/curve-layout.js";
import { type Ball, controlsOf, hasFlag, mixBalls, Spline } from "../geometry/segment.js";
import type { CurveForms } from "./features.js";
import { Capsules } from "./layout.js";
import { keysOf } from "./node-test.js";
import { CURVE_RAY_OFFSET, CurveRay, RaySpace } from "./ray.js";
import { sphereDistances } from "./sphere-test.js";

/** Covers the rounding of a capsule's place, as a share of its distance. */
const SLACK = 1 / (1 << 21);

/** Rays start on a ribbon's axis. They pass any ribbon within this many of its radii, as in Embree, and so in Cycles. */
const RIBBON_CLEARANCE = 2;

/** With `selfShadow`, a ray meets its own strand only beyond the next segments, and beyond this many radii. */
const OWN_CLEARANCE = 4;

function rayIn(space: Int): { origin: Vec3; direction: Vec3; scale: Float } {
  const row = loadFloats(space, CURVE_RAY_OFFSET);
  const [x, y, z, scale] = jit.eachLane((index) => broadcast(row, index));
  return { origin: RaySpace.at(space).get("origin"), direction: vec3(x, y, z), scale };
}

/** As `testBoxes`. */
export function testCapsules(node: Int, space: Int, reach: Int): { keys: Int; missed: Bool } {
  const [{ origin, direction, scale }, { start, axis, radius }] = [rayIn(space), Capsules.at(node).read()];
  const offset = start.sub(origin);
  const [depth, rise] = [offset.dot(direction), axis.dot(direction)];
  const [aside, across] = [offset.sub(direction.mul(depth)), axis.sub(direction.mul(rise))];
  const share = aside.dot(across).div(across.lengthSquared()).neg().clamp(0, 1);
  const width = radius.add(depth.abs().mul(SLACK));
  const near = depth.add(rise.min(0)).sub(width).mul(scale).bits().max(0);
  const isBehind = depth.add(rise.max(0)).add(width).lt(0);
  const missed = aside.add(across.mul(share)).lengthSquared().gt(width.square()).or(isBehind).or(near.gt(reach));
  return { keys: keysOf(near, missed), missed };
}

/** In the ray's own frame, where it runs along +z from the origin: the share of the step at which it passes closest. */
function closestShare(a: Ball, edge: Vec3): Float {
  const { x, y } = a.position;
  return x.mul(edge.x).add(y.mul(edge.y)).div(edge.x.square().add(edge.y.square())).neg();
}

/**
 * The share at which lies the sphere that the ray meets first, of all that sweep along the step. The envelope's
 * quadratic is taken about the closest point, or a thin strand's radius would be lost in its length.
 */
function entryShare(a: Ball, b: Ball, edge: Vec3): Float {
  const middle = closestShare(a, edge).clamp(0, 1);
  const [{ position, radius }, taper] = [mixBalls(a, b, middle), b.radius.sub(a.radius)];
  const second = edge.x.square().add(edge.y.square()).sub(taper.square());
  const squared = second.add(edge.z.square());
  const along = radius.mul(taper).sub(position.x.mul(edge.x)).sub(position.y.mul(edge.y));
  const constant = squared.mul(position.x.square().add(position.y.square()).sub(radius.square())).sub(along.square());
  const half = along.mul(edge.z);
  const depth = half.sub(half.square().sub(second.mul(constant)).max(0).sqrt()).div(second);
  const share = middle.add(along.add(depth.mul(edge.z)).div(squared));
  // One end's sphere may hold the other's, and a step that is seen end on shows its nearer end.
  const end = squared.gt(0).select(edge.z.lt(0), taper.gt(0)).select(1, 0);
  return squared.gt(0).and(second.ne(0)).select(share, end);
}

/** The distances' bits, as in `TriangleHits`, and the parameter of each hit along the segment. */
type OnHits = (keys: Int, u: Float) => void;

function testStrand(knot: Int, space: Int, isRibbon: boolean, found: OnHits): void {
  const [{ flags, strand }, left] = [Knot.at(knot).read(), jit.loadInt(space, RaySpace.offsets.skip)];
  const { origin, scale } = rayIn(space);
  const frame = Basis.around(CurveRay.at(space, CURVE_RAY_OFFSET).get("direction"));
  const [xs, ys, zs, radii] = jit.transpose(controlsOf(knot, flags).map((at) => loadFloats(at, Knot.offsets.position)));
  const rows = [...frame.toLocal(vec3(xs, ys, zs).sub(origin)).components, radii];
  const spline = new Spline(rows.map((row) => jit.eachLane((index) => broadcast(row, index))));

  const isOwn = left.ne(0).and(Knot.at(left).get("strand").eq(strand));
  const isNear = knot
    .sub(left)
    .add(Knot.size)
    .below(3 * Knot.size);
  const isSkipped = isOwn.and(isNear.or(hasFlag(flags, KnotFlag.selfShadow).not()));
  const clearance = isOwn.select(float(OWN_CLEARANCE), isRibbon ? RIBBON_CLEARANCE : 0);
  const steps = flags.and(STEPS_MASK);
  const size = steps.toFloat().reciprocal();

  jit.forRange(0, isSkipped.select(int(0), steps), jit.LANES, (first) => {
    const step = jit.intLanes(0, 1, 2, 3).add(first).min(steps.sub(1)).toFloat();
    const corners = [step, step.add(1)].map((corner) => corner.mul(size));
    const [a, b] = corners.map((corner) => spline.ballAt(corner));
    const edge = b.position.sub(a.position);
    const share = (isRibbon ? closestShare(a, edge) : entryShare(a, b, edge)).clamp(0, 1);
    const { position, radius } = mixBalls(a, b, share);
    const inside = radius.square().sub(position.x.square()).sub(position.y.square());
    const depth = isRibbon ? position.z : position.z.sub(inside.sqrt());
    // Unless it is capped, a step ends at planes across the spline.
    const [before, after] = [a, b].map(({ position: { x, y, z } }, end) =>
      vec3(x, y, isRibbon ? 0 : z.sub(depth)).dot(spline.derivativeAt(corners[end])),
    );
    const isWithin = before.le(0).and(after.ge(0)).or(hasFlag(flags, KnotFlag.capped).and(!isRibbon));
    const hits = inside
      .gt(0)
      .and(depth.gt(radius.mul(clearance)))
      .and(isWithin);
    found(depth.mul(scale).bits().or(jit.maskBits(hits.not())), step.add(share).mul(size));
  });
  if (isRibbon) return;

  // A tube ends in flat discs.
  jit.when(
    hasFlag(flags, KnotFlag.first | KnotFlag.last).and(hasFlag(flags, KnotFlag.capped).or(isSkipped).not()),
    () => {
      const u = jit.floatLanes(0, 1, 0, 1);
      const [{ position, radius }, normal] = [spline.ballAt(u), spline.derivativeAt(u)];
      const depth = position.dot(normal).div(normal.z);
      const isEnd = u.eq(0).select(hasFlag(flags, KnotFlag.first), hasFlag(flags, KnotFlag.last));
      const isOnDisc = position
        .sub(vec3(0, 0, depth))
        .lengthSquared()
        .lt(radius.square());
      const hits = isEnd.and(isOnDisc).and(depth.gt(radius.mul(clearance)));
      found(depth.mul(scale).bits().or(jit.maskBits(hits.not())), u);
    },
  );
}

function testSphere(knot: Int, space: Int, found: OnHits): void {
  const { position, radius, flags } = Knot.at(knot).read();
  const { direction, scale } = CurveRay.at(space, CURVE_RAY_OFFSET).read();
  const [x, y, z] = [0, 1, 2].map((axis) => jit.loadFloat(space, RaySpace.offsets.origin + axis * jit.ROW));
  const startsOnIt = jit.loadInt(space, RaySpace.offsets.skip).eq(knot);
  const [near, far] = sphereDistances(vec3(x, y, z).sub(position).div(radius), direction, startsOnIt);
  const distance = near.gt(0).select(near, far).mul(radius).mul(scale);
  const isMet = startsOnIt.not().or(hasFlag(flags, KnotFlag.selfShadow));
  found(distance.gt(0).and(isMet).select(distance.bits(), -1).spread(), float(0).spread());
}

/** Calls `found` with four candidates at a time. */
export function testSegment(knot: Int, space: Int, forms: CurveForms, found: OnHits): void {
  const flags = Knot.at(knot).get("flags");
  const tests: [boolean, number, () => void][] = [
    [forms.ribbon, KnotFlag.ribbon, () => testStrand(knot, space, true, found)],
    [forms.round, 0, () => testStrand(knot, space, false, found)],
    [forms.spheres, KnotFlag.sphere, () => testSphere(knot, space, found)],
  ];
  const used = tests.filter(([isUsed]) => isUsed);
  for (const [, form, test] of used)
    jit.when(
      flags
        .and(KnotFlag.ribbon | KnotFlag.sphere)
        .eq(form)
        .or(used.length === 1),
      test,
    );
}
