import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";
import { fractalNoise } from "./fractal-noise.js";
import { sharedPerlin } from "./perlin.js";
import { type Point, pointOf } from "./point.js";

/**
 * Where Cycles reads the noises that must not resemble the main one: 100 + 100 · hash(seed), for one dimension, and
 * 100 + 100 · hash(seed, axis) for more.
 */
const OFFSETS_1D = [158.242584, 114.836052, 188.488693];
const OFFSETS = [
  [186.031281, 114.955956, 154.44751, 142.504913],
  [199.839996, 162.292587, 154.048233, 142.267593],
  [111.633842, 157.3694, 199.088104, 178.436127],
  [165.445282, 162.768219, 193.408401, 145.255508],
  [155.580917, 177.154633, 138.14003, 180.185715],
  [188.85379, 132.677689, 162.05217, 185.268158],
];

const elsewhere = (point: Point, seed: number): Point =>
  point.map((part, axis) => part.add(point.length === 1 ? OFFSETS_1D[seed] : OFFSETS[seed][axis]));

export const noise: NodeDefinition<"tex-noise"> = (inputs, { noiseDimensions, noiseType, normalize }) => {
  const { vector, w, scale, distortion } = inputs;
  const scaled = pointOf(noiseDimensions, vector, w).map((part) => part.mul(scale));
  const point = scaled.map((part, axis) =>
    distortion.constant === 0 ? part : part.add(sharedPerlin(elsewhere(scaled, axis)).mul(distortion)),
  );
  const settings = { ...inputs, roughness: inputs.roughness.max(0) };
  const [fac, green, blue] = [point, elsewhere(point, point.length), elsewhere(point, point.length + 1)].map((place) =>
    noiseType === "fbm" && normalize
      ? fractalNoise("normalized-fbm", place, settings).mul(0.5).add(0.5)
      : fractalNoise(noiseType, place, settings),
  );
  return { fac, color: vec3(fac, green, blue) };
};
