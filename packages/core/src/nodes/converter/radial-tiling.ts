/**
 * Cuts the plane into the segments of a polygon with rounded corners, whose sides are 1 from its centre, and gives
 * coordinates across and out along each. A fractional number of sides leaves a last, narrower segment.
 */
import { atan2, type Bool, callShared, type Float, float, sinCos, tan, vec3 } from "@rayfarm/jit";
import { safeDivide, saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";

/** The half of a segment between its bisector and one of its borders, which is the x axis here. */
interface Half {
  angle: Float;
  /** The side is straight for this far from the bisector, and then follows a circle. */
  straight: Float;
  roundness: Float;
  centerX: Float;
  centerY: Float;
  radius: Float;
  /** What the distances from the circle, and those along the side, are multiplied by to meet the other segments'. */
  circleScale: Float;
  sideScale: Float;
}

const atan = (x: Float): Float => atan2(x, float(1));

/** The angle that the rounded part takes up, and the part of it over which the coordinate across is blended. */
function bevelOf({ angle, straight, roundness }: Half): { bevel: Float; blended: Float } {
  const bevel = angle.sub(atan(straight));
  return { bevel, blended: roundness.oneMinus().mul(bevel) };
}

/** The coordinate across at the border, this far out. */
function halfWidth(half: Half, out: Float): Float {
  const { bevel, blended } = bevelOf(half);
  return out
    .mul(half.straight)
    .add(blended.mul(out.add(1)).mul(0.5))
    .add(half.roundness.mul(bevel));
}

function choose(condition: Bool, a: Half, b: Half): Half {
  const keys = Object.keys(a) as (keyof Half)[];
  return { ...a, ...Object.fromEntries(keys.map((key) => [key, condition.select(a[key], b[key])])) };
}

/** An ordinary half, one of the last segment, and one that borders on the last segment. */
function halvesOf(sides: Float, roundness: Float): Record<"regular" | "last" | "neighbor", Half> {
  const [zero, one] = [float(0), float(1)];
  const angle = float(Math.PI).div(sides);
  const lastAngle = float(Math.PI).sub(sides.floor().mul(angle));
  const [full, narrow] = [sinCos(angle), sinCos(lastAngle)];
  const [tangent, lastTangent] = [full.sin.div(full.cos), narrow.sin.div(narrow.cos)];
  const regular = {
    angle,
    straight: roundness.oneMinus().mul(tangent),
    roundness,
    centerX: roundness.oneMinus().div(full.cos),
    centerY: zero,
    radius: roundness,
    circleScale: one,
    sideScale: one,
  };

  const straight = roundness.oneMinus().mul(lastTangent);
  const radius = roundness.mul(lastTangent).div(tan(angle.add(lastAngle).mul(0.5)));
  const centerX = radius.oneMinus().mul(narrow.cos).add(straight.mul(narrow.sin));
  const centerY = radius.oneMinus().mul(narrow.sin).sub(straight.mul(narrow.cos));
  const scale = full.cos.div(narrow.cos);
  const corner = { centerX, radius, circleScale: scale };
  const last = { ...corner, angle: lastAngle, straight, roundness, centerY, sideScale: scale };

  const bevel = atan(radius.mul(full.sin).sub(centerY).div(radius.mul(full.cos).add(centerX)));
  const besideLast = tan(angle.sub(bevel));
  const neighbor = { ...regular, ...corner, centerY: centerY.neg(), straight: besideLast };
  return { regular, last, neighbor: { ...neighbor, roundness: besideLast.div(tangent).oneMinus() } };
}

/** For a point at this distance from the centre and this angle from the bisector. `limit` is `across` at the border. */
function coordinates(half: Half, distance: Float, offAxis: Float): Record<"out" | "across" | "limit", Float> {
  const { bevel, blended } = bevelOf(half);
  const intoBevel = offAxis.sub(half.angle.sub(bevel));
  const onCircle = intoBevel.gt(0).and(half.radius.gt(0));
  const foot = sinCos(onCircle.select(half.angle.sub(bevel), offAxis));
  const footOut = distance.mul(foot.cos);

  const ray = sinCos(half.angle.sub(offAxis));
  const toCenter = ray.cos.mul(half.centerX).add(ray.sin.mul(half.centerY));
  const centerSquared = half.centerX.square().add(half.centerY.square());
  const toCircle = toCenter.add(toCenter.square().add(half.radius.square()).sub(centerSquared).max(0).sqrt());
  const out = onCircle.select(safeDivide(distance.mul(half.circleScale), toCircle), footOut.mul(half.sideScale));

  // Around the corner, the rate at which `across` grows goes from that of the side to 1.
  const within = intoBevel.min(blended);
  const lag = within.sub(safeDivide(within.square(), blended).mul(0.5)).mul(footOut.sub(1));
  const across = distance.mul(foot.sin).add(onCircle.select(intoBevel.add(lag), 0));
  const share = onCircle.select(safeDivide(intoBevel, bevel), 0);
  const limit = halfWidth(half, safeDivide(out, half.sideScale).mix(footOut, share));
  return { out, across: across.mul(half.sideScale), limit: limit.mul(half.sideScale) };
}

function tile(normalize: boolean, ...[x, y, sides, roundness]: Float[]): Float[] {
  const { regular, last, neighbor } = halvesOf(sides, roundness);
  const turn = atan2(y, x).add(y.lt(0).select(2 * Math.PI, 0));
  const id = turn.div(regular.angle.mul(2)).floor();
  const start = id.mul(regular.angle).mul(2);
  const uneven = sides.ne(sides.floor());
  const isLast = uneven.and(id.ge(sides.floor()));
  const besideLast = turn.lt(regular.angle).or(turn.ge(sides.floor().mul(2).sub(1).mul(regular.angle)));
  const half = choose(isLast, last, choose(uneven.and(besideLast), neighbor, regular));

  const offAxis = turn.sub(start).sub(half.angle);
  const { out, across, limit } = coordinates(half, x.square().add(y.square()).sqrt(), offAxis.abs());
  const signed = offAxis.lt(0).select(across.neg(), across);
  // Two straight sides never meet.
  const endless = sides.eq(2).and(roundness.eq(0));
  const { bevel, blended } = bevelOf(last);
  const lastWidth = last.straight
    .add(blended.mul(0.5))
    .add(blended.mul(0.5).add(roundness.mul(bevel)).mul(last.sideScale));
  const width = endless.select(0, isLast.select(lastWidth, halfWidth(regular, float(1))));
  const place = normalize
    ? [endless.select(signed, safeDivide(signed, limit)).mul(0.5).add(0.5), out]
    : [signed, out.sub(1)];
  return [...place, id, width, start.add(half.angle)];
}

export const radialTiling: NodeDefinition<"radial-tiling"> = ({ vector, sides, roundness }, { normalize }) => {
  const [across, out, segmentId, segmentWidth, segmentRotation] = callShared(
    `radial-tiling ${normalize}`,
    [vector.x, vector.y, sides.max(2), saturate(roundness)],
    (...args) => tile(normalize, ...args),
  );
  return { segmentCoordinates: vec3(across, out, 0), segmentId, segmentWidth, segmentRotation };
};
