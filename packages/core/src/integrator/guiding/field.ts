/**
 * A guiding field at one point: a parallax-aware mixture, after Ruppert, Herholz and Lensch 2020. Its lobes fall off as
 * (1 + κ (1 − cos θ))⁻³. Unlike von Mises-Fisher lobes they need no exponential, and their tails are defensive.
 */
import { type Float, float, type Int, int, repeatWhile, sinCosTurns, variable, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../../basis.js";
import { FieldLobe, FieldNode, FieldShapes, LEAF, LOBES, Region, SHAPES_OFFSET } from "./layout.js";

/** From 0 to 5: the axis that a normal is nearest to, and its sign. */
export function facingOf(normal: Vec3): Int {
  const { x, y, z } = normal.abs();
  const [alongX, alongY] = [x.gt(y).and(x.gt(z)), y.gt(z)];
  const sign = alongX.select(normal.x, alongY.select(normal.y, normal.z)).lt(0).toInt();
  return alongX.select(int(0), alongY.select(int(2), 4)).add(sign);
}

/** The handle of the `Region` that holds the point, or 0 if nothing is known there or the field is 0. */
export function findRegion(field: Int, position: Vec3, facing: Int): Int {
  const next = variable(field.eq(0).select(0, field.add(facing.mul(FieldNode.size))));
  const descends = variable(field.ne(0));
  repeatWhile(
    () => descends.get(),
    () => {
      const node = FieldNode.at(next.get()).read();
      const coordinate = node.axis.eq(0).select(position.x, node.axis.eq(1).select(position.y, position.z));
      const isInner = node.axis.ne(LEAF);
      next.set(node.next.add(isInner.and(coordinate.gt(node.split)).select(int(FieldNode.size), 0)));
      descends.set(isInner);
    },
  );
  return next.get();
}

export interface Lobe {
  axis: Vec3;
  sharpness: Float;
  weight: Float;
}

/** Region 0 gives lobes of no weight. */
export function lobesAt(region: Int, position: Vec3): Lobe[] {
  const offset = position.sub(Region.at(region).get("center"));
  return Array.from({ length: LOBES / 2 }, (_, pair) => {
    const shapes = FieldShapes.at(region, SHAPES_OFFSET + pair * FieldShapes.size).read();
    return ([0, 1] as const).map((side) => {
      const { axis, parallax } = FieldLobe.at(region, Region.size + (2 * pair + side) * FieldLobe.size).read();
      const toward = axis.sub(offset.mul(parallax));
      const unit = toward.div(toward.lengthSquared().max(1e-20).sqrt());
      return { axis: unit, sharpness: shapes[`sharpness${side}`], weight: shapes[`weight${side}`] };
    });
  }).flat();
}

/** Per solid angle. */
export function mixturePdf(lobes: readonly Lobe[], direction: Vec3): Float {
  const terms = lobes.map(({ axis, sharpness, weight }) => {
    // By the chord, since 1 − cos θ would cancel in a sharp lobe.
    const falloff = direction.sub(axis).lengthSquared().mul(sharpness).mul(0.5).add(1);
    return weight.mul(sharpness.mul(2).add(1).square()).div(sharpness.add(1).mul(falloff.square()).mul(falloff));
  });
  return terms.reduce((sum, term) => sum.add(term)).mul(1 / (4 * Math.PI));
}

/** `u.x` chooses the lobe, and is stretched to be used again. */
export function sampleMixture(lobes: readonly Lobe[], u: { x: Float; y: Float }): Vec3 {
  let [chosen, start, end] = [lobes[0], float(0), lobes[0].weight];
  for (const lobe of lobes.slice(1)) {
    const isLater = u.x.ge(end).and(lobe.weight.gt(0));
    const [sharpness, weight] = (["sharpness", "weight"] as const).map((key) => isLater.select(lobe[key], chosen[key]));
    chosen = { axis: lobe.axis.where(isLater, chosen.axis), sharpness, weight };
    [start, end] = [isLater.select(end, start), end.add(lobe.weight)];
  }
  const share = u.x.sub(start).div(chosen.weight).clamp(0, 1);
  const sharpness = chosen.sharpness.max(1e-3);
  const rim = sharpness.mul(2).add(1).square().reciprocal();
  const height = float(1).mix(rim, share).sqrt().reciprocal().sub(1).div(sharpness).clamp(0, 2);
  const [sin, turn] = [height.mul(float(2).sub(height)).sqrt(), sinCosTurns(u.y)];
  return Basis.around(chosen.axis).toWorld(vec3(turn.cos.mul(sin), turn.sin.mul(sin), height.oneMinus()));
}
