import type { Light, Vector } from "@rayfarm/scene/frame";
import { add } from "@rayfarm/scene/math";
import { directional } from "./directional.js";
import type { LightEntry } from "./light.js";
import { point } from "./point.js";

const definitions: { [Data in Light as Data["type"]]: (light: Data) => unknown } = { directional, point };

/** `shift` takes the scene's coordinates to the tracer's. */
export function describeLight(light: Light, shift: Vector): LightEntry {
  const moved = "position" in light ? { ...light, position: add(light.position, shift) } : light;
  return (definitions[light.type] as (light: Light) => LightEntry)(moved);
}
