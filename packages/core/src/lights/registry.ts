import type { Light, Vector } from "@rayfarm/scene/frame";
import { mapLight } from "@rayfarm/scene/lights";
import { add } from "@rayfarm/scene/math";
import { area } from "./area.js";
import { directional } from "./directional.js";
import type { LightEntry } from "./light.js";
import { point } from "./point.js";
import { sphere } from "./sphere.js";
import { withVisibility } from "./visibility.js";

const definitions: { [Data in Light as Data["type"]]: (light: Data) => unknown } = { area, directional, point, sphere };

/** `shift` takes the scene's coordinates to the tracer's. */
export function describeLight(light: Light, shift: Vector): LightEntry {
  const moved = mapLight(light, { point: (place) => add(place, shift), direction: (direction) => direction });
  return withVisibility((definitions[light.type] as (light: Light) => LightEntry)(moved), light);
}
