/** Musgrave's sums of octaves of noise (Texturing and Modeling, chapter 16). */
import { type Bool, callShared, type Float, float, repeatWhile, uniformVariable, variable } from "@rayfarm/jit";
import { safeDivide, saturate } from "../arithmetic.js";
import type { PropertiesOf } from "../node.js";
import { perlin } from "./perlin.js";
import type { Point } from "./point.js";

export type FractalType = PropertiesOf<"tex-noise">["noiseType"] | "normalized-fbm";

export type FractalSettings = Record<"detail" | "roughness" | "lacunarity" | "offset" | "gain", Float>;

/** The most octaves after the first. */
export const MAX_DETAIL = 15;

/** A fainter octave is lost in the rounding of the first. Converted Musgrave textures often ask for ten of them. */
const LEAST_AMPLITUDE = 1 / (1 << 24);

interface Octave extends FractalSettings {
  noise: Float;
  amplitude: Float;
  isFirst: Bool;
}

/** Adds an octave to the value so far. The weight is 1 at first, and is what one octave hands on to the next. */
type Accumulate = (value: Float, weight: Float, octave: Octave) => [value: Float, weight: Float];

const FRACTALS: Record<FractalType, Accumulate> = {
  fbm: (value, weight, { noise, amplitude }) => [value.add(noise.mul(amplitude)), weight],
  // A running mean, whose weight is the sum of the amplitudes.
  "normalized-fbm": (value, weight, { noise, amplitude, isFirst }) => {
    const total = isFirst.select(0, weight).add(amplitude);
    return [value.mix(noise, safeDivide(amplitude, total)), total];
  },
  multifractal: (_, weight, { noise, amplitude }) => {
    const product = weight.mul(noise.mul(amplitude).add(1));
    return [product, product];
  },
  "hetero-terrain": (value, weight, { noise, amplitude, offset }) => {
    const height = value.add(noise.add(offset).mul(amplitude).mul(weight));
    return [height, height];
  },
  "hybrid-multifractal": (value, weight, { noise, amplitude, offset, gain }) => {
    const signal = noise.add(offset).mul(amplitude).mul(weight);
    const next = signal.mul(gain);
    return [value.add(signal), next.gt(0.001).select(next.min(1), 0)];
  },
  "ridged-multifractal": (value, weight, { noise, amplitude, offset, gain }) => {
    const signal = offset.sub(noise.abs()).square().mul(weight);
    return [value.add(signal.mul(amplitude)), saturate(signal.mul(gain))];
  },
};

function sumOctaves(type: FractalType, point: Point, settings: FractalSettings): Float {
  const detail = settings.detail.clamp(0, MAX_DETAIL);
  // A fraction of detail fades the last octave in, but for ridges.
  const count = (type === "ridged-multifractal" ? detail.floor() : detail).add(1);
  const [value, weight, amplitude] = [0, 1, 1].map((start) => variable(float(start)));
  const place = point.map((part) => variable(part));
  const done = uniformVariable(float(0));
  repeatWhile(
    () => done.get().lt(count).and(amplitude.get().ge(LEAST_AMPLITUDE)),
    () => {
      const noise = perlin(place.map((part) => part.get()));
      const octave = { ...settings, noise, amplitude: amplitude.get(), isFirst: done.get().eq(0) };
      const [next, nextWeight] = FRACTALS[type](value.get(), weight.get(), octave);
      value.update((last) => last.mix(next, count.sub(done.get()).min(1)));
      weight.set(nextWeight);
      amplitude.update((last) => last.mul(settings.roughness));
      for (const part of place) part.update((last) => last.mul(settings.lacunarity));
      done.update((last) => last.add(1));
    },
  );
  return value.get();
}

/** Normalized fBM is between -1 and 1. */
export function fractalNoise(type: FractalType, point: Point, settings: FractalSettings): Float {
  const args = [settings.detail, settings.roughness, settings.lacunarity, settings.offset, settings.gain, ...point];
  return callShared(`${type} ${point.length}`, args, (detail, roughness, lacunarity, offset, gain, ...given) => [
    sumOctaves(type, given, { detail, roughness, lacunarity, offset, gain }),
  ])[0];
}
