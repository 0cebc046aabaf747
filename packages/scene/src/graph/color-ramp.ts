/** The `colorRamp` of a `val-to-rgb` node. */
import * as z from "zod/mini";
import { amount, color, COLOR_ADVICE, preset, share, toColor } from "../description/values.js";
import { table } from "./node-type.js";
import { sampleFunction } from "./sampled-function.js";

const MAX_STOPS = 256;

interface Ramp {
  elements: { position: number; color: z.output<typeof color> | [number, number, number, number] }[];
  interpolation: "linear" | "ease" | "constant" | "cardinal" | "b-spline";
  colorMode: "rgb" | "hsv" | "hsl";
  hueInterpolation: "near" | "far" | "cw" | "ccw";
}

function makeSchema(): z.ZodMiniType<Ramp> {
  const rgba = z.tuple([amount, amount, amount, amount]);
  const stop = z.strictObject({
    position: share,
    color: z.union([color, rgba], `${COLOR_ADVICE} A fourth number is alpha.`),
  });
  const blackToWhite = [0, 1].map((position) => ({ position, color: position }));
  const ramp = z.strictObject({
    elements: preset(
      z.array(stop).check(z.minLength(1), z.maxLength(MAX_STOPS)),
      blackToWhite,
      "The stops, in any order.",
    ),
    interpolation: preset(
      z.enum(["linear", "ease", "constant", "cardinal", "b-spline"]),
      "linear",
      "For the colour mode rgb.",
    ),
    colorMode: preset(z.enum(["rgb", "hsv", "hsl"]), "rgb", "What is interpolated. The last two are always linear."),
    hueInterpolation: preset(z.enum(["near", "far", "cw", "ccw"]), "near", "The way around the circle of hues."),
  });
  return z.prefault(ramp, {});
}

const saturate = (x: number): number => Math.min(Math.max(x, 0), 1);

/** The weights of the two stops before a place and the two after it, a share `t` of the way between the middle two. */
const WEIGHTS: Record<Ramp["interpolation"], (t: number) => number[]> = {
  linear: (t) => [0, 1 - t, t, 0],
  ease: (t) => WEIGHTS.linear(t * t * (3 - 2 * t)),
  constant: () => [0, 1, 0, 0],
  cardinal(t) {
    // Hermite's basis, with Blender's tension.
    const [eased, leaving, arriving] = [t * t * (3 - 2 * t), 0.71 * t * (1 - t) * (1 - t), 0.71 * t * t * (1 - t)];
    return [-leaving, 1 - eased + arriving, eased + leaving, -arriving];
  },
  "b-spline"(t) {
    const s = 1 - t;
    return [(s * s * s) / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), (t * t * t) / 6];
  },
};

/** Hue in turns, saturation, and value or lightness. */
function toHueModel([r, g, b]: readonly number[], mode: "hsv" | "hsl"): number[] {
  const [most, least] = [Math.max(r, g, b), Math.min(r, g, b)];
  const chroma = most - least;
  const level = mode === "hsv" ? most : Math.min((most + least) / 2, 1);
  if (chroma === 0) return [0, 0, level];
  const sixths = most === r ? (g - b) / chroma + 6 : most === g ? (b - r) / chroma + 2 : (r - g) / chroma + 4;
  const widest = mode === "hsv" ? most : Math.min(most + least, 2 - most - least);
  return [(sixths % 6) / 6, widest === 0 ? 0 : chroma / widest, level];
}

function fromHueModel([hue, saturation, level]: readonly number[], mode: "hsv" | "hsl"): number[] {
  const from = (sixths: number): number => Math.abs(6 * hue - sixths);
  const pure = [from(3) - 1, 2 - from(2), 2 - from(4)].map(saturate);
  if (mode === "hsv") return pure.map((part) => level * (1 + saturation * (part - 1)));
  return pure.map((part) => level + (part - 0.5) * saturation * (1 - Math.abs(2 * level - 1)));
}

/** The signed turn from one hue to another. */
function hueChange(difference: number, way: Ramp["hueInterpolation"]): number {
  const other = difference >= 0 ? difference - 1 : difference + 1;
  if (way === "near") return Math.abs(difference) > 0.5 ? other : difference;
  if (way === "far") return difference === 0 ? 1 : Math.abs(difference) < 0.5 ? other : difference;
  return (way === "cw" ? difference < 0 : difference > 0) ? other : difference;
}

function rampFunction({ elements, interpolation, colorMode, hueInterpolation }: Ramp): (x: number) => number[] {
  const stops = elements.toSorted((a, b) => a.position - b.position);
  const colors = stops.map(({ color: given }) =>
    Array.isArray(given) && given.length === 4 ? given : [...toColor(given), 1],
  );
  const colorAt = (index: number): number[] => colors[Math.min(Math.max(index, 0), colors.length - 1)];
  const isSpline = colorMode === "rgb" && (interpolation === "cardinal" || interpolation === "b-spline");
  return (x) => {
    const next = stops.findLastIndex(({ position }) => position <= x) + 1;
    const outside = x <= stops[0].position || next === stops.length;
    if (stops.length === 1 || (outside && !isSpline)) return colorAt(x <= stops[0].position ? 0 : next);
    // A spline goes on to 0 and 1, as if the outer stops were repeated there.
    const [from, to] = [next === 0 ? 0 : stops[next - 1].position, stops.at(next)?.position ?? 1];
    const t = from === to ? 0 : (x - from) / (to - from);
    const weights = WEIGHTS[colorMode === "rgb" ? interpolation : "linear"](t);
    const mixed = [0, 1, 2, 3].map((channel) =>
      weights.reduce((sum, weight, index) => sum + weight * colorAt(next - 2 + index)[channel], 0),
    );
    if (colorMode === "rgb") return isSpline ? mixed.map(saturate) : mixed;
    const [a, b] = [next - 1, next].map((index) => toHueModel(colorAt(index), colorMode));
    const hue = a[0] + t * hueChange(b[0] - a[0], hueInterpolation);
    const between = [hue - Math.floor(hue), ...[1, 2].map((part) => a[part] + t * (b[part] - a[part]))];
    return [...fromHueModel(between, colorMode), mixed[3]];
  };
}

export const colorRamp = table(makeSchema, (ramp) =>
  sampleFunction(rampFunction(ramp), [0, 1], ramp.interpolation === "constant" ? "steps" : "clamped"),
);
