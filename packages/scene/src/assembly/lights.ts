import { areParallel, isSphereLight } from "../description/consistency.js";
import type { LightEntry } from "../description/light-schema.js";
import type { Description } from "../description/schema.js";
import { toColor, toPair } from "../description/values.js";
import type { Aim, Light, Matrix, Vector } from "../frame.js";
import { mapLight } from "../lights.js";
import { column, cosDegrees, length, lookAlong, normalize, sinDegrees, subtract } from "../math/index.js";
import { transformDirection, transformPoint } from "../math/index.js";
import { animate } from "./keyframes.js";
import type { Materials } from "./materials.js";

type Entry<Type> = Extract<LightEntry, { type: Type }>;

/** Each entry of `lights`, at any time. */
export async function loadLights(
  { lights, materials: named }: Description,
  materials: Materials,
  fps: number,
): Promise<((seconds: number) => Light)[]> {
  const loaded: ((seconds: number) => Light)[] = [];
  for (const entry of lights) {
    const entryAt = animate(entry, fps, { color: toColor, size: toPair });
    const name = entry.type === "spot" || entry.type === "area" ? entry.material : undefined;
    const material = name === undefined ? undefined : await materials.get(named[name]);
    loaded.push((seconds) => ({ ...convertLight(entryAt(seconds)), material }));
  }
  return loaded;
}

function convertLight(entry: LightEntry): Light {
  const { shadows, visibleTo, maxBounces, mis, group } = entry;
  const common = { intensity: toColor(entry.color, entry.intensity), shadows, visibleTo, maxBounces, mis, group };
  switch (entry.type) {
    case "directional": {
      const sinRadius = sinDegrees(entry.angularDiameter / 2);
      return { ...common, type: "directional", direction: unit(entry.direction), sinRadius };
    }
    case "area": {
      const { position, spread, falloff, smooth = 0 } = entry;
      const shape = entry.shape === "disk" || entry.shape === "ellipse" ? "ellipse" : "rectangle";
      const size = toPair(entry.size);
      return { ...common, type: "area", position, ...aimOf(entry), size, shape, spread, falloff, smooth };
    }
    case "point":
    case "spot": {
      const { position, falloff, radius, marker, smooth = 0 } = entry;
      const bulb = { ...common, position, falloff, radius };
      const spot = entry.type === "spot" ? entry : undefined;
      if (!isSphereLight(entry)) {
        const cone = spot && { direction: aimOf(spot).direction, ...cosinesOf(spot) };
        return { ...bulb, type: "point", marker, cone };
      }
      const cone = spot && { ...aimOf(spot), ...cosinesOf(spot), scale: spot.scale ?? ([1, 1] as const) };
      return { ...bulb, type: "sphere", softFalloff: entry.shape === "disk", smooth, cone };
    }
  }
}

const DOWN: Vector = [0, -1, 0];

/** Keyframes can take a direction through zero. */
const unit = (direction: Vector): Vector => (length(direction) > 0 ? normalize(direction) : DOWN);

/** A light that points along its `up` has its height along z. */
function aimOf(entry: Entry<"spot" | "area">): Aim {
  const direction = unit(entry.lookAt ? subtract(entry.lookAt, entry.position) : (entry.direction ?? DOWN));
  const choices: Vector[] = [entry.up ?? [0, 1, 0], [0, 0, -1]];
  const up = choices.find((choice) => !areParallel(choice, direction)) ?? [0, 1, 0];
  return { direction, up: column(lookAlong(entry.position, direction, up), 1) };
}

function cosinesOf({ innerAngle = 0, outerAngle, blend }: Entry<"spot">): { cosInner: number; cosOuter: number } {
  const cosOuter = cosDegrees(outerAngle);
  return { cosInner: blend === undefined ? cosDegrees(innerAngle) : cosOuter + blend * (1 - cosOuter), cosOuter };
}

/** Scale changes neither a light's size nor its strength. */
export function moveLight(light: Light, transform: Matrix): Light {
  return mapLight(light, {
    point: (point) => transformPoint(transform, point),
    direction(direction) {
      const turned = transformDirection(transform, direction);
      return length(turned) > 0 ? normalize(turned) : direction;
    },
  });
}
