import type { Bool, Float, Int } from "@rayfarm/jit";
import { lerp, safeDivide, saturate, smoothStep } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";

/** From 0 to 1: Elias's integer noise, as Cycles seeds it. */
function tintOf(row: Int, column: Int): Float {
  const seed = row.shl(16).add(column.and(0xffff)).add(1013).and(0x7fff_ffff);
  const n = seed.xor(seed.shr(13));
  return n
    .mul(n)
    .mul(60493)
    .add(19990303)
    .mul(n)
    .add(1376312589)
    .and(0x7fff_ffff)
    .toFloat()
    .mul(1 / 0x8000_0000);
}

export const brick: NodeDefinition<"tex-brick"> = (inputs) => {
  const { color1, color2, mortar, mortarSize, mortarSmooth, brickWidth, rowHeight } = inputs;
  const { x, y } = inputs.vector.mul(inputs.scale);
  const row = safeDivide(y, rowHeight).floor();
  const varies = inputs.offsetFrequency.ge(1).and(inputs.squashFrequency.ge(1));
  const isEvery = (period: Float): Bool => varies.and(row.div(period).floor().mul(period).eq(row));
  const width = isEvery(inputs.squashFrequency.floor()).select(brickWidth.mul(inputs.squash), brickWidth);
  const along = x.add(isEvery(inputs.offsetFrequency.floor()).select(width.mul(inputs.offset), 0));
  const column = safeDivide(along, width).floor();

  const [u, v] = [along.sub(width.mul(column)), y.sub(rowHeight.mul(row))];
  const toEdge = u.min(v).min(width.sub(u)).min(rowHeight.sub(v));
  const softened = smoothStep(saturate(toEdge.div(mortarSize).oneMinus().div(mortarSmooth)));
  const fac = toEdge.lt(mortarSize).select(mortarSmooth.eq(0).select(1, softened), 0);
  const tint = saturate(tintOf(row.toInt(), column.toInt()).add(inputs.bias));
  return { color: color1.mix(color2, tint).zip(mortar, (a, b) => lerp(a, b, fac)), fac };
};
