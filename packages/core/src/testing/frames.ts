/** Small frames, built by hand. */
import type { Camera, Color, Environment, Frame, Instance, Light, Material, Matrix } from "@rayfarm/scene/frame";
import type { Part, RenderSettings, Vector } from "@rayfarm/scene/frame";
import { IDENTITY, lookAlong, multiply, normalize, scaling, subtract, translation } from "@rayfarm/scene/math";
import { SQUARE } from "./shapes.js";

export const colorOf = (value: number | Color): Color => (typeof value === "number" ? [value, value, value] : value);

export const matte = (color: number | Color): Material => ({ type: "lambertian", color: { value: colorOf(color) } });
export const glowing = (color: number | Color): Material => ({ type: "emissive", color: { value: colorOf(color) } });
export const unlit = (color: number | Color): Material => ({ type: "unlit", color: { value: colorOf(color) } });
export const MIRROR = { type: "metal", color: { value: [1, 1, 1] }, fuzz: 0 } as const;

export const evenSky = (color: number | Color): Environment => ({ type: "color", color: colorOf(color) });

/** Applies the last map first. */
export const chain = (...maps: Matrix[]): Matrix => maps.reduce(multiply, IDENTITY);
export const at = (position: Vector, size = 1): Matrix => chain(translation(position), scaling([size, size, size]));

export function place(shape: Part["shape"], material: Material, transform = IDENTITY, changes?: Partial<Instance>) {
  return { parts: [{ shape, material }], transform, id: 1, animated: false, ...changes } satisfies Instance;
}

/** Moves through these places while the shutter is open. */
export function moving(...motion: Matrix[]) {
  const [before, after] = [motion[(motion.length - 1) >> 1], motion[motion.length >> 1]];
  return { transform: before.map((value, index) => (value + after[index]) / 2), motion };
}

/** The plane z = 0. Its colour, 1/2, keeps one kernel for many tests, as 1 would be folded into the code. */
export const FLOOR = place(SQUARE, matte(0.5), at([0, 0, 0], 50));

/** The floor's radiance under this irradiance. */
export const onFloor = (irradiance: number) => (0.5 * irradiance) / Math.PI;

export function lamp(position: Vector, intensity: number | Color, changes?: Partial<Light & { type: "point" }>): Light {
  const plain = { falloff: "inverse-square", radius: 0, marker: 0, shadows: true } as const;
  return { type: "point", position, intensity: colorOf(intensity), ...plain, ...changes };
}

export function sun(toward: Vector, intensity: number | Color, sinRadius = 0, shadows = true): Light {
  const direction = normalize(subtract([0, 0, 0], toward));
  return { type: "directional", direction, intensity: colorOf(intensity), sinRadius, shadows };
}

const aim = (from: Vector, to: Vector): Matrix =>
  lookAlong(from, normalize(subtract(to, from)), from[0] === to[0] && from[1] === to[1] ? [0, 1, 0] : [0, 0, 1]);

export function pinhole(from: Vector, to: Vector, tanHalfFov = 0.5): Camera & { type: "perspective" } {
  return { type: "perspective", transform: aim(from, to), tanHalfFov, lensRadius: 0, focusDistance: 1 };
}

/** Every pixel takes the same ray, so each is an independent estimate of one number. */
export const probe = (from: Vector, to: Vector): Camera => pinhole(from, to, 0);

/** Looks at the floor's point (x, y) from just above. */
export const probeFloor = (x = 0, y = 0): Camera => probe([x, y, 0.01], [x, y, 0]);

/** Looks down -z with +y up, on a square of side 2 · `halfHeight`. */
export function overhead(halfHeight = 1, from: Vector = [0, 0, 10]): Camera {
  return { type: "orthographic", transform: translation(from), halfHeight };
}

export type FrameParts = Partial<Omit<Frame, "settings"> & RenderSettings>;

/** By default: 8 × 8 pixels, direct light only, and a black sky. */
export function frameOf(parts: FrameParts): Frame {
  const {
    camera = probeFloor(),
    environment = evenSky(0),
    instances = [],
    lights = [],
    fog,
    neighbors,
    ...settings
  } = parts;
  const sampling = { width: 8, height: 8, samples: 64, maxBounces: 0, seed: 1, filter: "box" } as const;
  const output = { transparent: false, passes: false, denoise: false };
  return { camera, environment, instances, lights, fog, neighbors, settings: { ...sampling, ...output, ...settings } };
}
