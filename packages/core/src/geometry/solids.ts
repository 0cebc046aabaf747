/** Prepares a frame's glass: which parts shadow rays pass, which solids paths keep track of, and which hold the camera. */
import { struct } from "@rayfarm/jit";
import type { Matrix, Vector } from "@rayfarm/scene/frame";
import { atan2, cross, dot, invert, length, multiply, subtract, transformPoint } from "@rayfarm/scene/math";
import type { Glass } from "../materials/material.js";
import type { Arena } from "../runtime/heap.js";
import { type Box, centerOf, diagonalOf, placedBounds } from "./box.js";
import { hasInside, isInSphereOf } from "./curves.js";
import { solidPiecesOf } from "./panes.js";
import { PartFlag } from "./part-flags.js";
import type { ObjectMaterial, ObjectPart, SceneObject } from "./scene-object.js";
import type { PlacedPart } from "./world.js";

/** What lies inside one part. Address 0 stands for air. */
export const Solid = struct({ absorption: "vec3", ior: "float", closed: "int" });

/** The most solids that a path knows itself to be in. */
const NESTING = 4;

/** Glass up to this roughness blurs by 4° at most, so a sun or a lamp behind it is taken to shine straight through. */
const CLEAR_ROUGHNESS = 0.25;

/** A solid grows by this share of its size or its coordinates for each larger one that it touches: 64 roundings. */
const OVERLAP = 1 / (1 << 17);
const MOST_OVERLAPS = 8;

/** One solid, as an object of its own. */
interface Entry {
  object: SceneObject;
  bounds: Box;
  /** How many larger solids its box meets. */
  larger: number;
  touches: boolean;
}

function glassPartsOf(part: ObjectPart, glass: Glass, transform: Matrix, hasLamps: boolean): ObjectPart[] {
  const { shape, material, materialName, medium } = part;
  const flags =
    (part.flags ?? 0) | PartFlag.glass | (hasLamps && glass.roughness <= CLEAR_ROUGHNESS ? PartFlag.clear : 0);
  const { interior } = glass;
  if (interior === undefined) return [{ ...part, flags: flags | (glass.roughness === 0 ? PartFlag.pane : 0) }];
  if (!hasInside(shape)) return [{ ...part, flags }];
  if (shape.type !== "mesh") return [{ ...part, flags, solid: { ...interior, closed: true } }];
  const isSmooth = glass.roughness === 0 && glass.bumpy !== true;
  return solidPiecesOf(shape, transform).map(({ mesh, closed, flat, pane }) => ({
    shape: mesh,
    material,
    materialName,
    medium,
    flags: flags | (pane && isSmooth ? PartFlag.pane : 0) | (flat && closed ? PartFlag.flat : 0),
    solid: { closed, ...interior },
  }));
}

/** Sweep and prune along x. Boxes that lie a rounding apart count as touching. */
function findContacts(entries: readonly Entry[]): void {
  const sorted = entries.toSorted((a, b) => a.bounds.low[0] - b.bounds.low[0]);
  sorted.forEach((a, first) => {
    for (let next = first + 1; next < sorted.length && sorted[next].bounds.low[0] <= a.bounds.high[0]; next++) {
      const b = sorted[next];
      if ([1, 2].some((axis) => a.bounds.low[axis] > b.bounds.high[axis] || b.bounds.low[axis] > a.bounds.high[axis]))
        continue;
      a.touches = b.touches = true;
      (diagonalOf(a.bounds) < diagonalOf(b.bounds) ? a : b).larger++;
    }
  });
}

/**
 * A ray cannot tell in which order it meets two faces that coincide. So the smaller of two solids that may touch grows
 * into the other, as Schmidt and Budge 2002, "Simple Nested Dielectrics in Ray Traced Images", ask of the modeller.
 */
function grown({ object, bounds, larger }: Entry): SceneObject {
  if (larger === 0) return object;
  const center = centerOf(bounds);
  const growth = Math.min(larger, MOST_OVERLAPS) * OVERLAP * (diagonalOf(bounds) + length(center));
  const [x, y, z] = subtract(bounds.high, bounds.low).map((side) => Math.min(0.01, (2 * growth) / side));
  const map = [1 + x, 0, 0, -x * center[0], 0, 1 + y, 0, -y * center[1], 0, 0, 1 + z, -z * center[2]];
  return {
    ...object,
    transform: multiply(map, object.transform),
    motion: object.motion?.map((key) => multiply(map, key)),
  };
}

/** Sets the glass flags of the parts. `hasLamps`: whether the scene has any light that only shadow rays can find. */
export function withGlass(
  objects: readonly SceneObject[],
  glassOf: (material: ObjectMaterial) => Glass | undefined,
  hasLamps: boolean,
): SceneObject[] {
  const solids = new Map<ObjectPart, Entry>();
  const flagged = objects.map((object) => {
    if (object.parts.every(({ material }) => glassOf(material) === undefined)) return object;
    const parts = object.parts.flatMap((part) => {
      const glass = glassOf(part.material);
      return glass === undefined ? [part] : glassPartsOf(part, glass, object.transform, hasLamps);
    });
    for (const part of parts.filter(({ solid }) => solid?.closed === true)) {
      const bounds = placedBounds(part.shape, object);
      solids.set(part, { object: { ...object, parts: [part] }, bounds, larger: 0, touches: false });
    }
    return { ...object, parts };
  });
  findContacts([...solids.values()]);

  return flagged.flatMap((object) => {
    if (object.parts.every(({ solid }) => solid === undefined)) return object;
    const moved: SceneObject[] = [];
    const parts = object.parts.filter((part) => {
      const entry = solids.get(part);
      const matters =
        entry?.touches === true ||
        ((part.flags ?? 0) & (PartFlag.clear | PartFlag.pane)) !== 0 ||
        part.solid?.absorption.some((channel) => channel > 0) === true;
      if (part.solid !== undefined && matters) part.flags = (part.flags ?? 0) | PartFlag.solid;
      if (entry === undefined || entry.larger === 0) return true;
      moved.push(grown(entry));
      return false;
    });
    return parts.length > 0 ? [{ ...object, parts }, ...moved] : moved;
  });
}

/** The solid angle that a shape fills, over 4π: 1 inside it, and ½ just behind a wide sheet. Jacobson et al. 2013. */
function windingNumber(shape: ObjectPart["shape"], point: Vector): number {
  if (shape.type === "sphere") return Number(length(point) < 1);
  if (shape.type === "curves") return Number(isInSphereOf(shape, point));
  const { positions: p, indices } = shape;
  const toCorner = (corner: number): Vector => {
    const at = 3 * indices[corner];
    return [p[at] - point[0], p[at + 1] - point[1], p[at + 2] - point[2]];
  };
  let halfAngle = 0;
  for (let i = 0; i < indices.length; i += 3) {
    // Van Oosterom and Strackee 1983.
    const [a, b, c] = [toCorner(i), toCorner(i + 1), toCorner(i + 2)];
    const [la, lb, lc] = [length(a), length(b), length(c)];
    halfAngle += atan2(dot(a, cross(b, c)), la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb);
  }
  return halfAngle / (2 * Math.PI);
}

/** Under a water surface that is only a sheet, the winding number is a little short of a half. */
const INSIDE = 0.35;

function contains({ shape, object, solid }: PlacedPart, point: Vector): boolean {
  const { low, high } = placedBounds(shape, object);
  const axesOutside = point.filter((value, axis) => value < low[axis] || value > high[axis]).length;
  if (axesOutside > (solid?.closed === false ? 1 : 0)) return false;
  return windingNumber(shape, transformPoint(invert(object.transform), point)) > INSIDE;
}

/** Gives the address of each tracked part's `Solid`, and those that hold the camera, from the innermost. */
export function storeSolids(
  arena: Arena,
  parts: readonly PlacedPart[],
  camera: Vector,
): { addresses: Map<PlacedPart, number>; aroundCamera: number[] } {
  const solids = parts.filter(({ flags }) => (flags & PartFlag.solid) !== 0);
  const first = arena.allocate(solids.length * Solid.size);
  const addresses = new Map(solids.map((part, index) => [part, first + index * Solid.size]));
  for (const [{ solid }, address] of addresses)
    Solid.write(arena.heap, address, { ...solid, closed: Number(solid?.closed) });
  return { addresses, aroundCamera: innermostAround(solids, camera, addresses) };
}

/** The addresses of those parts that hold the point, from the innermost, and then zeros. */
export function innermostAround(
  parts: readonly PlacedPart[],
  point: Vector,
  addresses: ReadonlyMap<PlacedPart, number>,
): number[] {
  const sizeOf = ({ shape, object }: PlacedPart): number => diagonalOf(placedBounds(shape, object));
  const around = parts.filter((part) => contains(part, point)).sort((a, b) => sizeOf(a) - sizeOf(b));
  return Array.from({ length: NESTING }, (_, level) => addresses.get(around[level]) ?? 0);
}
