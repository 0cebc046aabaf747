import type { Light, Pair, Vector } from "@rayfarm/scene/frame";

const PLAIN = { intensity: [1, 1, 1], shadows: true, falloff: "inverse-square", smooth: 0 } as const;

/** Down -z, with its height along y. */
export const DOWNWARD = { direction: [0, 0, -1], up: [0, 1, 0] } as const;

export function areaLight(position: Vector, size: Pair, changes?: Partial<Light & { type: "area" }>): Light {
  return { type: "area", position, size, shape: "rectangle", spread: 180, ...DOWNWARD, ...PLAIN, ...changes };
}

export function sphereLight(position: Vector, radius: number, changes?: Partial<Light & { type: "sphere" }>): Light {
  return { type: "sphere", position, radius, softFalloff: false, ...PLAIN, ...changes };
}
