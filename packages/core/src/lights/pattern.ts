/**
 * A light whose colour is multiplied by a material's emission, as by a slide or a gobo. The material lies on a card
 * that no ray sees: on an area light itself, or one unit in front of a spot light, just around its cone.
 */
import { type Fields, type Float, int, struct, type Vec3 } from "@rayfarm/jit";
import type { Aim, Material, Mesh, Pair, Vector } from "@rayfarm/scene/frame";
import { cross, fromColumns, normalize, scale } from "@rayfarm/scene/math";
import { Basis } from "../basis.js";
import { Triangle } from "../geometry/layout.js";
import { globals } from "../globals.js";
import { deriveKind, type LightEntry } from "./light.js";

const Pattern = struct({
  /** Take a point of the card, or a direction through it, to -1/2 to 1/2 across it. */
  cardX: "vec3",
  cardPart: "int",
  cardY: "vec3",
  cardTriangle: "int",
  cardZ: "vec3",
  cardOrigin: "vec3",
});

export interface Card extends Aim {
  position: Vector;
  size: Pair;
  /** Whether it is seen from `position`, one unit behind it. Its normals are then the directions from there. */
  projected: boolean;
}

const CORNERS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
];

/** It faces -z. The second triangle is the first one turned by half a turn. */
function meshOf({ size, projected }: Card): Mesh {
  const corners = CORNERS.map(([u, v]): Vector => [(u - 0.5) * size[0], (v - 0.5) * size[1], projected ? -1 : 0]);
  return {
    type: "mesh",
    positions: Float32Array.from(corners.flat()),
    normals: projected ? Float32Array.from(corners.flatMap(normalize)) : undefined,
    uv0: Float32Array.from(CORNERS.flatMap(([u, v]) => [u, 1 - v])),
    indices: Uint32Array.of(0, 2, 1, 3, 1, 2),
  };
}

export function withPattern<F extends Fields>(entry: LightEntry<F>, material: Material, card: Card): LightEntry<F> {
  const { position, direction, up, size, projected } = card;
  const right = cross(direction, up);
  const fields = {
    cardX: scale(right, 1 / size[0]),
    cardY: scale(up, 1 / size[1]),
    cardZ: direction,
    cardOrigin: position,
    cardPart: 0,
    cardTriangle: 0,
  };
  const derived = deriveKind(
    entry,
    projected ? "projecting" : "patterned",
    Pattern,
    fields,
    (own, receiver, surfaces) => {
      const colorAlong = (toward: Vec3, distance: Float): Vec3 => {
        const sight = toward.mul(distance);
        const basis = new Basis(own.cardX, own.cardY, own.cardZ);
        const local = basis.toLocal(projected ? toward : receiver.position.add(sight).sub(own.cardOrigin));
        const { x, y } = (projected ? local.div(local.z) : local).map((part) => part.clamp(-0.5, 0.5));
        const isSecond = x.add(y).gt(0);
        const [u, v] = [y, x].map((part) => isSecond.select(part.neg(), part).add(0.5));
        const triangle = own.cardTriangle.add(isSecond.select(int(Triangle.size), 0));
        return surfaces.radiance(own.cardPart.add(globals().get("parts")), { triangle, u, v }, sight);
      };
      return {
        sample: (sample) => ({ ...sample, weight: sample.weight.mul(colorAlong(sample.direction, sample.distance)) }),
        hit: (hit, toward) => ({ ...hit, radiance: hit.radiance.mul(colorAlong(toward, hit.distance)) }),
      };
    },
  );
  const shape = meshOf(card);
  const transform = fromColumns(right, up, scale(direction, -1), position);
  const object = { parts: [{ shape, material }], transform, id: 0, animated: true, visibleTo: 0 };
  return { ...derived, objects: [object], card: shape };
}

/** Once its card has a place in memory, and its material a typical emission. */
export function withPlacedCard(
  entry: LightEntry,
  { offset, firstTriangle }: { offset: number; firstTriangle: number },
  brightness: number,
): LightEntry {
  const fields = { ...entry.fields, cardPart: offset, cardTriangle: firstTriangle };
  return { ...entry, fields, power: entry.power * brightness };
}
