/** Hue, saturation and value or lightness, as the x, y and z of a vector. Hue is in turns, from red. */
import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { fract, safeDivide, saturate } from "../arithmetic.js";

function hueAndRange(color: Vec3): { hue: Float; most: Float; least: Float } {
  const { x: r, y: g, z: b } = color;
  const [most, least] = [color.maxComponent(), r.min(g).min(b)];
  const [isRed, isGreen] = [r.eq(most), g.eq(most)];
  const primary = isRed.select(g.lt(b).select(6, 0), isGreen.select(2, 4));
  const lean = isRed.select(g.sub(b), isGreen.select(b.sub(r), r.sub(g)));
  return { hue: safeDivide(lean, most.sub(least)).add(primary).div(6), most, least };
}

/** The fully saturated colour of a hue, given in sixths of a turn. */
function pureColor(sixths: Float): Vec3 {
  const from = (centre: number): Float => sixths.sub(centre).abs();
  return vec3(from(3).sub(1), float(2).sub(from(2)), float(2).sub(from(4))).map(saturate);
}

export function rgbToHsv(color: Vec3): Vec3 {
  const { hue, most, least } = hueAndRange(color);
  return vec3(most.ne(0).select(hue, 0), safeDivide(most.sub(least), most), most);
}

export function hsvToRgb({ x: hue, y: saturation, z: value }: Vec3): Vec3 {
  const sixths = hue.mul(6);
  // Cycles does not wrap a hue: outside the circle it repeats the last sixth.
  const onCircle = hue.ge(0).and(hue.le(1)).select(sixths, fract(sixths).add(5));
  return pureColor(onCircle).oneMinus().mul(saturation).oneMinus().mul(value);
}

export function rgbToHsl(color: Vec3): Vec3 {
  const { hue, most, least } = hueAndRange(color);
  const sum = most.add(least);
  const widest = sum.gt(1).select(float(2).sub(sum), sum);
  return vec3(hue, safeDivide(most.sub(least), widest), sum.mul(0.5).min(1));
}

export function hslToRgb({ x: hue, y: saturation, z: lightness }: Vec3): Vec3 {
  const chroma = lightness.mul(2).sub(1).abs().oneMinus().mul(saturation);
  return pureColor(hue.mul(6)).sub(0.5).mul(chroma).add(lightness);
}
