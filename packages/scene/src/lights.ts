import type { Aim, Light, Vector } from "./frame.js";

/** A change of coordinates. */
export interface LightMap {
  point(point: Vector): Vector;
  /** Takes unit vectors to unit vectors. */
  direction(direction: Vector): Vector;
}

/** The light in other coordinates. This is the one place that knows which of a light's fields lie in space. */
export function mapLight(light: Light, map: LightMap): Light {
  const turn = <T extends Aim>(aim: T): T => ({
    ...aim,
    direction: map.direction(aim.direction),
    up: map.direction(aim.up),
  });
  switch (light.type) {
    case "directional":
      return { ...light, direction: map.direction(light.direction) };
    case "point": {
      const cone = light.cone && { ...light.cone, direction: map.direction(light.cone.direction) };
      return { ...light, position: map.point(light.position), ...(cone && { cone }) };
    }
    case "sphere":
      return { ...light, position: map.point(light.position), ...(light.cone && { cone: turn(light.cone) }) };
    case "area":
      return { ...turn(light), position: map.point(light.position) };
  }
}
