import { WORD } from "@rayfarm/jit";
import type { Color, Vector } from "@rayfarm/scene/frame";
import { column, cross, determinant, length, scale, subtract, transformPoint } from "@rayfarm/scene/math";
import { meanOf } from "../color.js";
import { boxOf, diagonalOf, placedBounds } from "../geometry/box.js";
import { closedFacing } from "../geometry/closed.js";
import { Triangle } from "../geometry/layout.js";
import { triangleCountOf } from "../geometry/meshes.js";
import { poseOffsetOf } from "../geometry/poses.js";
import type { PlacedPart } from "../geometry/world.js";
import type { Heap } from "../runtime/heap.js";
import {
  blurredTriangleLight,
  deformingTriangleLight,
  largeTriangleLight,
  type SphereFields,
  sphereLight,
  type TriangleFields,
  triangleLight,
} from "./emitter-kinds.js";
import type { LightEntry } from "./light.js";

/** A mesh of so few is a panel or a box. The triangles of finer ones are small beside their distance. */
const PANEL_TRIANGLES = 12;

const areaOf = ([a, b, c]: Vector[]): number => length(cross(subtract(b, a), subtract(c, a))) / 2;

export const emitterCountOf = ({ shape }: PlacedPart): number =>
  shape.type === "mesh" ? triangleCountOf(shape) : Number(shape.type === "sphere");

/** The lights of an emitting part: a sphere's one, or one for each triangle in order. */
export function* emittersOf(
  heap: Heap,
  part: PlacedPart,
  emission: Color,
  opaque: boolean,
): Generator<LightEntry<SphereFields> | LightEntry<TriangleFields>> {
  const { object, shape, instance, offset } = part;
  if (shape.type === "curves") return;
  if (shape.type === "sphere") {
    const [x, y, z] = [0, 1, 2].map((axis) => length(column(object.transform, axis)));
    const power = (meanOf(emission) * Math.PI * (x * y + y * z + z * x)) / 3;
    yield { kind: sphereLight, fields: { part: offset, instance }, power, bounds: placedBounds(shape, object) };
    return;
  }

  const { low, high } = placedBounds(shape, object);
  // Copies in the world's space are wound anew if they are mirrored. Where a fold turns a deforming mesh inside
  // out, the density of its samples is 0, so scattered rays bring all of that light.
  const outward = opaque ? closedFacing(shape) * (instance === 0 ? 1 : Math.sign(determinant(object.transform))) : 0;
  const diagonal = diagonalOf({ low, high });
  const stillKind = triangleCountOf(shape) <= PANEL_TRIANGLES ? largeTriangleLight : triangleLight;
  const { floats, ints } = heap;
  const corner = (word: number, back = 0): Vector => {
    const at = (ints[word] - back) / WORD;
    return [floats[at], floats[at + 1], floats[at + 2]];
  };
  for (let index = 0; index < triangleCountOf(shape); index++) {
    const triangle = part.firstTriangle + index * Triangle.size;
    const stored = [corner(triangle / WORD), corner(triangle / WORD + 1), corner(triangle / WORD + 2)];
    const placed = instance === 0 ? stored : stored.map((point) => transformPoint(object.transform, point));
    const poses = shape.motion?.map((_, pose) => [0, 1, 2].map((i) => corner(triangle / WORD + i, poseOffsetOf(pose))));
    const keys = object.motion ?? (poses && [object.transform]);
    const swept = keys?.flatMap((key) => (poses?.flat() ?? stored).map((point) => transformPoint(key, point)));
    const [a, b, c] = swept === undefined ? placed : stored;
    const [ab, ac] = [subtract(b, a), subtract(c, a)];
    const areas = poses?.map((pose) => areaOf(pose.map((point) => transformPoint(object.transform, point))));
    const area =
      areas === undefined
        ? areaOf(placed)
        : areas.reduce((sum, each) => sum + each, areaOf(placed)) / (areas.length + 1);
    yield {
      kind: swept === undefined ? stillKind : poses === undefined ? blurredTriangleLight : deformingTriangleLight,
      fields: { a, ab, ac, part: offset, triangle, instance, low, high, outward },
      // Over all directions, a flat light shows half its area, or a quarter if one side is shut in.
      power: (meanOf(emission) * area) / (outward === 0 ? 2 : 4),
      bounds: boxOf(swept ?? placed),
      facing:
        outward !== 0 && swept === undefined
          ? { normal: scale(cross(ab, ac), outward / (2 * area)), from: diagonal }
          : undefined,
    };
  }
}
