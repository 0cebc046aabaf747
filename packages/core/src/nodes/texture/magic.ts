import { callShared, computeWhere, cos, type Float, sin, type Vec3, vec3 } from "@rayfarm/jit";
import { remainder } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";

/** ±sin or ±cos of ±x ± y ± z. */
type Wave = [sign: number, shape: (angle: Float) => Float, signs: [number, number, number]];

const FIRST: Wave[] = [
  [1, sin, [1, 1, 1]],
  [1, cos, [-1, 1, -1]],
  [-1, cos, [-1, -1, 1]],
];

/** Each level of turbulence replaces one component by a wave of all three. */
const LEVELS: [axis: number, ...Wave][] = [
  [1, -1, cos, [1, -1, 1]],
  [0, 1, cos, [1, -1, -1]],
  [2, 1, sin, [-1, -1, -1]],
  [0, -1, cos, [-1, 1, -1]],
  [1, -1, sin, [-1, 1, 1]],
  [1, -1, cos, [-1, 1, 1]],
  [0, 1, cos, [1, 1, 1]],
  [2, 1, sin, [1, 1, -1]],
  [0, -1, cos, [-1, -1, 1]],
  [1, -1, sin, [1, -1, 1]],
];

const waveAt = (point: Vec3, [sign, shape, signs]: Wave, frequency = 1): Float =>
  shape(point.dot(vec3(signs)).mul(frequency)).mul(sign);

function magicColor(point: Vec3, distortion: Float, depth: Float): Vec3 {
  const angles = point.map((part) => remainder(part, 2 * Math.PI));
  const [x, y, z] = FIRST.map((wave) => waveAt(angles, wave, 5).mul(depth.ge(1).select(distortion, 1)));
  const parts: [Float, Float, Float] = [x, y, z];
  LEVELS.forEach(([axis, ...wave], level) => {
    parts[axis] = computeWhere(depth.ge(level + 1), () => waveAt(vec3(parts), wave).mul(distortion), parts[axis]);
  });
  return vec3(0.5).sub(vec3(parts).div(distortion.ne(0).select(distortion.mul(2), 1)));
}

export const magic: NodeDefinition<"tex-magic"> = ({ vector, scale, distortion, turbulenceDepth }) => {
  const [r, g, b] = callShared(
    "magic",
    [...vector.mul(scale).components, distortion, turbulenceDepth],
    (x, y, z, amount, depth) => magicColor(vec3(x, y, z), amount, depth).components,
  );
  const color = vec3(r, g, b);
  return { color, fac: color.sum().mul(1 / 3) };
};
