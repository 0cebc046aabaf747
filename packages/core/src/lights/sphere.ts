/** Blender's point and spot lights: spheres, or disks that face each point, which rays find and pass through. */
import { type Fields, type Float, float, type StagedFields, struct, type Vec3, vec3 } from "@rayfarm/jit";
import type { Light } from "@rayfarm/scene/frame";
import { cross, scale } from "@rayfarm/scene/math";
import { Basis } from "../basis.js";
import { meanOf } from "../color.js";
import { boxAround } from "../geometry/box.js";
import { coneHeight, conePdf, sampleCone, sampleDisk } from "../sampling.js";
import { withFalloff } from "./falloff.js";
import { deriveKind, type LightEntry, type LightKind, type Receiver, SHADOW_REACH } from "./light.js";
import { withPattern } from "./pattern.js";

type SphereLight = Light & { type: "sphere" };

const record = struct({ position: "vec3", radius: "float", intensity: "vec3" });
type Own = typeof record.fields;

const projectedArea = ({ radius }: StagedFields<Own>): Float => radius.square().mul(Math.PI);

const pointKind: LightKind<Own> = {
  name: "sphere of no size",
  record,
  sample({ position, intensity }, receiver) {
    const offset = position.sub(receiver.position);
    const [squared, distance] = [offset.lengthSquared(), offset.length()];
    const weight = intensity.div(squared);
    return { direction: offset.div(distance), distance: distance.mul(SHADOW_REACH), weight, pdf: float(Infinity) };
  },
};

/** The cone that the sphere fills. From inside, that is every direction from which the receiver takes light. */
function coneOf({ position, radius }: StagedFields<Own>, receiver: Receiver): { axis: Vec3; height: Float } {
  const offset = position.sub(receiver.position);
  const outside = offset.lengthSquared().gt(radius.square());
  return {
    axis: offset.normalize().where(outside, vec3(0, 0, 1).where(receiver.transmits, receiver.normal)),
    height: outside.select(coneHeight(radius.square().div(offset.lengthSquared())), receiver.transmits.select(2, 1)),
  };
}

/** To the sphere's near side, or from inside to its far one; and the squared half chord, negative for a miss. */
function crossing({ position, radius }: StagedFields<Own>, from: Vec3, direction: Vec3): [Float, Float] {
  const offset = position.sub(from);
  const chord = radius.square().sub(offset.cross(direction).lengthSquared());
  const half = chord.max(0).sqrt();
  return [offset.dot(direction).add(offset.lengthSquared().gt(radius.square()).select(half.neg(), half)), chord];
}

const sphereKind: LightKind<Own> = {
  name: "sphere light",
  record,
  sample(light, receiver, u, v) {
    const { axis, height } = coneOf(light, receiver);
    const direction = Basis.around(axis).toWorld(sampleCone(u, v, height));
    const [distance] = crossing(light, receiver.position, direction);
    const pdf = conePdf(height);
    const weight = light.intensity.div(projectedArea(light).mul(pdf));
    return { direction, distance: distance.mul(SHADOW_REACH), weight, pdf };
  },
  intersect(light, receiver, direction) {
    const [distance, chord] = crossing(light, receiver.position, direction);
    const radiance = light.intensity.div(projectedArea(light)).where(chord.ge(0).and(distance.gt(0)), 0);
    return { distance, radiance, pdf: conePdf(coneOf(light, receiver).height) };
  },
};

/** Per solid angle, for a point at `distance` on a disk whose middle is `apart` away. */
const diskPdf = (light: StagedFields<Own>, apart: Float, distance: Float): Float =>
  distance
    .square()
    .mul(distance)
    .div(apart.mul(projectedArea(light)));

const diskKind: LightKind<Own> = {
  name: "facing disk",
  record,
  sample(light, receiver, u, v) {
    const offset = light.position.sub(receiver.position);
    const apart = offset.length();
    const { x, y } = sampleDisk(u, v);
    const local = vec3(x.mul(light.radius), y.mul(light.radius), apart);
    const distance = local.length();
    return {
      direction: Basis.around(offset.div(apart)).toWorld(local.div(distance)),
      distance: distance.mul(SHADOW_REACH),
      weight: light.intensity.mul(apart.div(distance.square().mul(distance))),
      pdf: diskPdf(light, apart, distance),
    };
  },
  intersect(light, receiver, direction) {
    const offset = light.position.sub(receiver.position);
    const distance = offset.lengthSquared().div(offset.dot(direction));
    const met = distance.gt(0).and(direction.mul(distance).sub(offset).lengthSquared().le(light.radius.square()));
    const radiance = light.intensity.div(projectedArea(light)).where(met, 0);
    return { distance, radiance, pdf: diskPdf(light, offset.length(), distance) };
  },
};

/** The rows of the map to the spot's unstretched space, where a direction toward the light has a positive z. */
const Spot = struct({
  spotX: "vec3",
  cosOuter: "float",
  spotY: "vec3",
  steepness: "float",
  spotZ: "vec3",
  /** Within this distance of `spotCenter`, the cone does not apply. */
  inside: "float",
  spotCenter: "vec3",
});

function withCone<F extends Fields>(entry: LightEntry<F>, light: SphereLight): LightEntry<F> {
  const { cone } = light;
  if (cone === undefined) return entry;
  const fields = {
    spotX: scale(cross(cone.direction, cone.up), 1 / cone.scale[0]),
    spotY: scale(cone.up, 1 / cone.scale[1]),
    spotZ: scale(cone.direction, -1),
    cosOuter: cone.cosOuter,
    steepness: 1 / Math.max(cone.cosInner - cone.cosOuter, 1e-9),
    inside: light.softFalloff ? 0 : light.radius,
    spotCenter: light.position,
  };
  return deriveKind(entry, "spot", Spot, fields, (spot, receiver) => {
    const factor = (direction: Vec3): Float => {
      const local = new Basis(spot.spotX, spot.spotY, spot.spotZ).toLocal(direction);
      const t = local.z.div(local.length()).sub(spot.cosOuter).mul(spot.steepness).clamp(0, 1);
      const isInside = spot.spotCenter.sub(receiver.position).lengthSquared().lt(spot.inside.square());
      return isInside.select(1, t.square().mul(float(3).sub(t.add(t))));
    };
    return {
      sample: (sample) => ({ ...sample, weight: sample.weight.mul(factor(sample.direction)) }),
      hit: (hit, direction) => ({ ...hit, radiance: hit.radiance.mul(factor(direction)) }),
    };
  });
}

/** The radiance of a smaller sphere could overflow. */
const LEAST_RADIUS = 1e-9;
/** No flat card goes around a whole hemisphere. */
const LEAST_COSINE = 0.01;

export function sphere(light: SphereLight): LightEntry<Own> {
  const { position, radius, intensity } = light;
  const entry = {
    kind: radius < LEAST_RADIUS ? pointKind : light.softFalloff ? diskKind : sphereKind,
    fields: { position, radius, intensity },
    power: meanOf(intensity),
    bounds: boxAround(position, [radius, radius, radius]),
  };
  const plain = withFalloff(withCone(entry, light), light);
  const { cone, material } = light;
  if (cone === undefined || material === undefined) return plain;
  const cosine = Math.max(cone.cosOuter, LEAST_COSINE);
  const side = (2 * Math.sqrt(1 - cosine * cosine)) / cosine;
  return withPattern(plain, material, {
    ...cone,
    position,
    size: [side * cone.scale[0], side * cone.scale[1]],
    projected: true,
  });
}
