/** A `MediumRay` as the arguments of a shared function, which are floats. */
import { type Float, vec3 } from "@rayfarm/jit";
import type { MediumRay } from "./segment.js";

export function packRay({ origin, direction, start, end, time, seed, media }: MediumRay): Float[] {
  const handles = [seed, ...media].map((word) => word.spread().asFloat());
  return [...origin.components, ...direction.components, start, end, time, ...handles];
}

export function unpackRay([x, y, z, dx, dy, dz, start, end, time, ...handles]: readonly Float[]): MediumRay {
  const [seed, ...media] = handles.map((word) => word.bits());
  return { origin: vec3(x, y, z), direction: vec3(dx, dy, dz), start, end, time, seed, media };
}
