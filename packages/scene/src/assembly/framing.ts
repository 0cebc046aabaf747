import type { Matrix, Vector } from "../frame.js";
import {
  add,
  column,
  cosDegrees,
  cross,
  dot,
  fromColumns,
  length,
  lookAlong,
  normalize,
  rotation,
  scale,
  sinDegrees,
  subtract,
  transformDirection,
} from "../math/index.js";
import type { View } from "../settings.js";
import type { Extent } from "./extent.js";
import { isSingleSided } from "./visibility.js";

/** The share of the picture's width or height that the subject fills. */
const FILL = 0.86;
const TURN_STEPS = 24;
/** How far a ground shadow is given room beyond the subject, as a share of its height. */
const SHADOW_ROOM = 0.15;

export interface Framing {
  position: Vector;
  lookAt: Vector;
  /** Toward the picture's top. */
  up: Vector;
  /** The middle of the subject's box, and half its size to the right, upward and to the front. */
  center: Vector;
  halfSize: Vector;
  /** For an orthographic camera. */
  halfHeight: number;
  /** With `wholeShadow`: the radius of the largest disc under the subject that stays in the picture. */
  shadowRadius?: number;
}

export interface FramingRequest {
  up: Vector;
  tanHalfFov: number;
  aspect: number;
  /** Whether the view must hold from all sides. */
  turning: boolean;
  /** Whether the subject stands on a floor, which a level view would not show. */
  grounded: boolean;
  /** Whether to leave room for all of a shadow around the subject's foot. */
  wholeShadow: boolean;
  /** Degrees to the right of the front, and above the horizon. Absent: chosen by the subject's shape. */
  view?: View;
  /** The share of the picture that stays free on each side. */
  margin?: number;
}

/** Axes to the right, up and to the front. The front is +z, or -y in a world where z is up. */
export function uprightBasis(up: Vector, front: Vector = [0, 0, 1]): Matrix {
  const y = normalize(up);
  const candidates: Vector[] = [front, [0, 0, 1], [0, -1, 0]];
  const x = normalize(candidates.map((z) => cross(y, z)).find((side) => length(side) > 1e-3) ?? [1, 0, 0]);
  return fromColumns(x, y, cross(x, y));
}

/** A view in which everything just fits. */
export function frame(extent: Extent, request: FramingRequest): Framing {
  const { up, tanHalfFov, aspect, turning, grounded, wholeShadow, margin } = request;
  if (extent.isEmpty)
    return { position: [0, 0, 1], lookAt: [0, 0, 0], up, center: [0, 0, 0], halfSize: [1, 1, 1], halfHeight: 1 };
  const basis = uprightBasis(up);
  const ends = [0, 1, 2].map((i) => [-extent.support(scale(column(basis, i), -1)), extent.support(column(basis, i))]);
  const center = transformDirection(
    basis,
    perAxis((i) => (ends[i][0] + ends[i][1]) / 2),
  );
  const halfSize = perAxis((i) => (ends[i][1] - ends[i][0]) / 2);
  const radius = length(halfSize) || 1;

  const chooseDirection = (): Vector => {
    const facing = extent.facing();
    const isCulled = extent.items.every(({ part }) => isSingleSided(part.material));
    const [x, y, z] = viewDirection(
      perAxis((i) => dot(facing, column(basis, i))),
      halfSize,
      isCulled,
    );
    return normalize([x, turning || grounded ? Math.max(y, 0.25) : y, z]);
  };
  const toViewer = transformDirection(basis, request.view ? directionOf(request.view) : chooseDirection());
  const pictureUp = request.view ? transformDirection(basis, directionOf([request.view[0], request.view[1] + 90])) : up;
  const view = lookAlong([0, 0, 0], scale(toViewer, -1), pictureUp);
  const turns = Array.from({ length: turning ? TURN_STEPS : 1 }, (_, i) =>
    rotation(column(basis, 1), (360 * i) / TURN_STEPS),
  );
  /** How far the subject reaches from its centre along a direction in the camera's axes, at the worst of the turn. */
  const subjectReach = (local: Vector): number =>
    Math.max(
      ...turns.map((turn) => {
        const direction = transformDirection(turn, transformDirection(view, local));
        return extent.support(direction) - dot(direction, center);
      }),
    );
  const foot = add(center, scale(column(basis, 1), -halfSize[1]));
  /** How far a level disc of radius 1 reaches along a direction. */
  const spread = (direction: Vector): number => length(cross(direction, column(basis, 1)));
  const discRadius = wholeShadow ? subjectReach([1, 0, 0]) + 2 * SHADOW_ROOM * halfSize[1] : undefined;
  const reach = (local: Vector): number => {
    if (discRadius === undefined) return subjectReach(local);
    const direction = transformDirection(view, local);
    return Math.max(subjectReach(local), dot(direction, subtract(foot, center)) + discRadius * spread(direction));
  };

  // Each side of the frustum is pushed in until it touches. Two opposite sides then meet at the nearest viewpoint.
  const fill = margin === undefined ? FILL : 1 - 2 * margin;
  const [tanX, tanY] = [tanHalfFov * aspect * fill, tanHalfFov * fill];
  const [right, left, top, bottom] = frustumNormals(tanX, tanY).map(reach);
  const distance = Math.max((right + left) / (2 * tanX), (top + bottom) / (2 * tanY), 0.01 * radius);
  const lookAt = add(center, transformDirection(view, [turning ? 0 : (right - left) / 2, (top - bottom) / 2, 0]));
  const position = add(lookAt, scale(toViewer, distance));
  const rooms = frustumNormals(tanHalfFov * aspect, tanHalfFov)
    .map((normal) => transformDirection(view, normal))
    .map((normal) => dot(normal, subtract(position, foot)) / spread(normal));
  const shadowRadius = wholeShadow ? Math.min(...rooms) : undefined;
  return { position, lookAt, up: pictureUp, center, halfSize, halfHeight: distance * tanHalfFov, shadowRadius };
}

/** Outward from the right, left, top and bottom sides, in the camera's axes. */
const frustumNormals = (tanX: number, tanY: number): Vector[] => [
  [1, 0, tanX],
  [-1, 0, tanX],
  [0, 1, tanY],
  [0, -1, tanY],
];

const perAxis = (value: (axis: number) => number): Vector => [value(0), value(1), value(2)];

/**
 * From the subject to the viewer, in upright axes. What is open to one side, such as a chart, a relief or a room, is
 * seen from that side. Anything else gets a three-quarter view, which leans toward its broad side.
 */
function viewDirection(facing: Vector, [width, height, depth]: Vector, isCulled: boolean): Vector {
  const sideways = length([facing[0], 0, facing[2]]);
  if (sideways > 0.12) {
    const level = scale([facing[0], 0, facing[2]], 1 / sideways);
    return normalize(add(level, [0, Math.min(Math.max(facing[1] / sideways, 0), 0.5), 0]));
  }
  if (depth < 0.1 * Math.min(width, height)) return [0, 0, 1];
  const azimuth = width < 0.4 * depth ? 60 : 30;
  const elevation = height < 0.05 * Math.min(width, depth) ? 55 : height < 0.4 * Math.min(width, depth) ? 35 : 20;
  // A single-sided ceiling shows only from below.
  return directionOf([azimuth, isCulled && facing[1] < -0.5 ? -elevation : elevation]);
}

function directionOf([azimuth, elevation]: View): Vector {
  return [
    sinDegrees(azimuth) * cosDegrees(elevation),
    sinDegrees(elevation),
    cosDegrees(azimuth) * cosDegrees(elevation),
  ];
}
