import type { LightEntry } from "../description/schema.js";
import { toColor } from "../description/values.js";
import type { Light, Matrix, Vector } from "../frame.js";
import {
  cosDegrees,
  length,
  normalize,
  sinDegrees,
  subtract,
  transformDirection,
  transformPoint,
} from "../math/index.js";

export function convertLight(entry: LightEntry): Light {
  const common = { intensity: toColor(entry.color, entry.intensity), shadows: entry.shadows };
  if (entry.type === "directional") {
    const sinRadius = sinDegrees(entry.angularDiameter / 2);
    return { ...common, type: "directional", direction: normalize(entry.direction), sinRadius };
  }
  const { position, falloff, radius, marker } = entry;
  const bulb = { ...common, type: "point", position, falloff, radius, marker } as const;
  if (entry.type === "point") return bulb;
  const direction = normalize(entry.lookAt ? subtract(entry.lookAt, position) : (entry.direction ?? [0, -1, 0]));
  return {
    ...bulb,
    cone: { direction, cosInner: cosDegrees(entry.innerAngle), cosOuter: cosDegrees(entry.outerAngle) },
  };
}

/** Scale changes neither a light's size nor its strength. */
export function moveLight(light: Light, transform: Matrix): Light {
  const turn = (direction: Vector): Vector => {
    const turned = transformDirection(transform, direction);
    return length(turned) > 0 ? normalize(turned) : direction;
  };
  const moved = { ...light };
  if ("position" in moved) moved.position = transformPoint(transform, moved.position);
  if ("direction" in moved) moved.direction = turn(moved.direction);
  if ("cone" in moved) moved.cone &&= { ...moved.cone, direction: turn(moved.cone.direction) };
  return moved;
}
