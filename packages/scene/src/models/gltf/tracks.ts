// Appendix C of the glTF 2.0 specification.
import { acos, hermite, keyBefore, sin } from "../../math/index.js";
import { finite } from "../mesh.js";
import type { Accessors } from "./accessors.js";
import type { Channel } from "./clips.js";
import type { GltfFile } from "./file.js";

export interface Track {
  at(seconds: number): number[];
  /** Exporters often key what never moves. */
  varies: boolean;
}

const TYPES = ["SCALAR", "VEC2", "VEC3", "VEC4"] as const;

/** `width` is that of the output's items. Weights alone have any number of items for each key. */
export function readTrack(file: GltfFile, accessors: Accessors, channel: Channel, width: number): Track {
  const { path, interpolation, start = 0 } = channel;
  const times = accessors.floats(channel.input, "an animation's input", "SCALAR");
  const values = finite(accessors.floats(channel.output, `an animated ${path}`, TYPES[width - 1]));
  // A spline has an in-tangent, a value and an out-tangent for each key.
  const isSpline = interpolation === "CUBICSPLINE";
  const size = values.length / times.length / (isSpline ? 3 : 1);
  if (!Number.isInteger(size) || (path !== "weights" && size !== width)) {
    throw file.error(
      `accessors[${channel.output}] does not have a ${path} for each time in accessors[${channel.input}].`,
    );
  }
  if (!times.every((time, i) => Number.isFinite(time) && (i === 0 || time >= times[i - 1]))) {
    throw file.error(`the times in accessors[${channel.input}] should rise.`);
  }
  const item = (index: number): number[] => Array.from(values.subarray(index * size, (index + 1) * size));
  const valueOf = (key: number): number[] => item(isSpline ? 3 * key + 1 : key);
  const first = valueOf(0);
  const isTangent = (i: number): boolean => isSpline && Math.floor(i / size) % 3 !== 1;

  return {
    varies: values.some((value, i) => value !== (isTangent(i) ? 0 : first[i % size])),
    at(exactSeconds) {
      // Times are stored as 32-bit floats. Rounding alike keeps a step on the frame where it was keyed.
      const seconds = Math.fround(exactSeconds + start);
      const key = keyBefore(times, seconds);
      if (key < 0) return first;
      const from = valueOf(key);
      if (key === times.length - 1 || interpolation === "STEP") return from;
      const to = valueOf(key + 1);
      const span = times[key + 1] - times[key];
      const t = (seconds - times[key]) / span;
      if (!isSpline) return path === "rotation" ? slerp(from, to, t) : from.map((x, i) => x + (to[i] - x) * t);
      const [leaving, arriving] = [item(3 * key + 2), item(3 * key + 3)];
      return from.map((x, i) => hermite(x, leaving[i] * span, to[i], arriving[i] * span, t));
    },
  };
}

/** The short way round. The result's length does not matter, as it is normalized where it is used. */
function slerp(from: number[], to: number[], t: number): number[] {
  const cosine = from.reduce((sum, x, i) => sum + x * to[i], 0);
  const angle = acos(Math.min(Math.abs(cosine), 1));
  const [a, b] = angle < 1e-4 ? [1 - t, t] : [sin(angle * (1 - t)) / sin(angle), sin(angle * t) / sin(angle)];
  return from.map((x, i) => a * x + (cosine < 0 ? -b : b) * to[i]);
}
