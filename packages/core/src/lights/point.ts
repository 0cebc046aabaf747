/** Point and spot lights. One with a radius is a ball that gives as much light, seen only in mirrors and through glass. */
import { type Float, float, struct, type Vec3 } from "@rayfarm/jit";
import type { Light, Vector } from "@rayfarm/scene/frame";
import { Basis } from "../basis.js";
import { RayKind } from "../bvh/ray.js";
import { meanOf } from "../color.js";
import type { SceneObject, ObjectMaterial } from "../geometry/scene-object.js";
import { boxAround } from "../geometry/box.js";
import { coneHeight, sampleCone } from "../sampling.js";
import { FALLOFFS } from "./falloff.js";
import { type LightEntry, type LightKind, SHADOW_REACH } from "./light.js";

const record = struct({
  position: "vec3",
  radius: "float",
  intensity: "vec3",
  reach: "float",
  /** The spot's falloff is the square of this · (the direction to the light) + `coneOffset`, within 0 and 1. */
  coneAxis: "vec3",
  coneOffset: "float",
  /** The inverse square is multiplied by this · (1, distance, distance²). */
  falloff: "vec3",
});
type Fields = typeof record.fields;
type PointLight = Light & { type: "point" };

/** By how much the light differs from a plain one, at this unit direction and distance to it. */
function shaping(light: { coneAxis: Vec3; coneOffset: Float; falloff: Vec3 }, direction: Vec3, distance: Float): Float {
  const { x, y, z } = light.falloff;
  const cone = light.coneAxis.dot(direction).add(light.coneOffset).clamp(0, 1).square();
  return cone.mul(z.mul(distance).add(y).mul(distance).add(x));
}

function pointKind(name: string, shaped: boolean, sized: boolean): LightKind<Fields> {
  return {
    name,
    record,
    sample(light, receiver, u, v) {
      const offset = light.position.sub(receiver.position);
      const squared = offset.lengthSquared();
      const distance = squared.sqrt();
      const toward = offset.div(distance);
      const intensity = light.intensity.mul(shaped ? shaping(light, toward, distance) : 1);
      const pdf = float(Infinity);
      if (!sized)
        return { direction: toward, distance: distance.mul(light.reach), weight: intensity.div(squared), pdf };

      const radiusSquared = light.radius.square();
      const height = coneHeight(radiusSquared.div(squared).min(1));
      const local = sampleCone(u, v, height);
      const halfChord = radiusSquared
        .sub(squared.mul(local.x.square().add(local.y.square())))
        .max(0)
        .sqrt();
      return {
        direction: Basis.around(toward).toWorld(local),
        distance: distance.mul(local.z).sub(halfChord).max(0).mul(light.reach),
        weight: intensity.mul(height.mul(2).div(radiusSquared)),
        pdf,
      };
    },
  };
}

const plain = pointKind("point", false, false);
const shaped = pointKind("spot", true, false);
const ball = pointKind("ball", true, true);

function coneOf({ cone }: PointLight): { coneAxis: Vector; coneOffset: number } {
  if (cone === undefined) return { coneAxis: [0, 0, 0], coneOffset: 1 };
  // KHR_lights_punctual, "Inner and Outer Cone Angles".
  const steepness = 1 / Math.max(0.001, cone.cosInner - cone.cosOuter);
  const [x, y, z] = cone.direction.map((part) => -part * steepness);
  return { coneAxis: [x, y, z], coneOffset: -cone.cosOuter * steepness };
}

function ballLook(light: PointLight): ObjectMaterial {
  const [r, g, b] = light.intensity.map((part) => part / (Math.PI * light.radius * light.radius));
  return {
    type: "own",
    name: "ball light",
    define(inputs) {
      const { coneAxis, coneOffset } = coneOf(light);
      const [color, axis, falloff] = [[r, g, b] as const, coneAxis, FALLOFFS[light.falloff]].map((value) =>
        inputs.color(value),
      );
      const offset = inputs.number(coneOffset);
      return {
        albedo: color,
        emission: {
          radiance: (point) => {
            const shape = { coneAxis: axis(point), coneOffset: offset(point), falloff: falloff(point) };
            return color(point).mul(shaping(shape, point.sight.normalize(), point.sight.length()));
          },
        },
      };
    },
  };
}

export function point(light: PointLight): LightEntry<Fields> {
  const { position, radius, marker, intensity, falloff, shadows, cone } = light;
  const [x, y, z] = position;
  const object = (size: number, material: ObjectMaterial, visibleTo: number): SceneObject => ({
    parts: [{ shape: { type: "sphere" }, material }],
    transform: [size, 0, 0, x, 0, size, 0, y, 0, 0, size, z],
    id: 0,
    animated: true,
    visibleTo,
  });
  return {
    kind: radius > 0 ? ball : cone === undefined && falloff === "inverse-square" ? plain : shaped,
    fields: {
      position,
      radius,
      intensity,
      reach: shadows ? SHADOW_REACH : 0,
      ...coneOf(light),
      falloff: FALLOFFS[falloff],
    },
    power: meanOf(intensity),
    omitsShadows: true,
    bounds: boxAround(position, [radius, radius, radius]),
    objects: [
      ...(marker > 0 ? [object(marker, { type: "unlit", color: { value: intensity } }, RayKind.camera)] : []),
      ...(radius > 0 ? [object(radius, ballLook(light), RayKind.delta)] : []),
    ],
  };
}
