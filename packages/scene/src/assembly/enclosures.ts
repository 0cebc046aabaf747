// Models are made for viewers that cast no shadows, where a sky dome, an outline or a bulb keeps no light from anything.
// Traced as they are, they give a black picture. So such a mesh is shown to the camera, and lets other rays pass.
import { getOrInsert } from "../cache.js";
import type { Light, Part, Vector } from "../frame.js";
import { cos, sin } from "../math/index.js";
import type { SceneObject } from "../models/model.js";
import { centerOf, holds, sizeOf, union } from "./box.js";
import type { Extent } from "./extent.js";
import { emits, Shell } from "./shells.js";

const MOST_OBJECTS = 20_000;
/** A dome is at least this many times the size of what it holds. */
const DOME_RATIO = 4;
const PROBES = 64;

export interface Lighting {
  viewpoint: Vector;
  lights: readonly Light[];
  /** Whether any light comes from the environment. */
  hasSky: boolean;
  /** Whether the user has set up no light, so that Rayfarm answers for it. */
  isAutomatic: boolean;
  warn: (problem: string) => void;
}

/** The same objects, followed by the parts that were taken out of them to let light through. */
export function letLightThrough(objects: readonly SceneObject[], lighting: Lighting): SceneObject[] {
  if (objects.length > MOST_OBJECTS) return [...objects];
  const places = new Map<Shell, [object: number, part: number]>();
  objects.forEach((object, index) => {
    const transform = object.transform(0);
    object.parts(0).forEach((part, i) => {
      if (part.shape.type === "mesh") places.set(new Shell(part.shape, part, transform), [index, i]);
    });
  });
  const opened = new Map<number, Set<number>>();
  for (const shell of findBlockers([...places.keys()], lighting)) {
    const [index, part] = places.get(shell) as [number, number];
    getOrInsert(opened, index, () => new Set<number>()).add(part);
  }
  const result = [...objects];
  for (const [index, parts] of opened) {
    const object = objects[index];
    result[index] = withParts(object, (i) => !parts.has(i));
    result.push({ ...withParts(object, (i) => parts.has(i)), id: object.id ?? index + 1, visibleTo: ["camera"] });
  }
  return result;
}

function withParts(object: SceneObject, isKept: (index: number) => boolean): SceneObject {
  const kept = new WeakMap<readonly Part[], Part[]>();
  const select = (all: readonly Part[]): Part[] => getOrInsert(kept, all, () => all.filter((_, i) => isKept(i)));
  return { ...object, parts: (seconds) => select(object.parts(seconds)) };
}

function findBlockers(shells: Shell[], lighting: Lighting): Shell[] {
  const { viewpoint, lights, hasSky, isAutomatic, warn } = lighting;
  const lamps = lights.flatMap((light) => ("position" in light ? [light.position] : []));
  const sources = [...lamps, ...shells.filter(({ part }) => emits(part.material)).map(({ box }) => centerOf(box))];
  const opaque = shells.filter((shell) => shell.blocksLight && !emits(shell.part.material));
  const isLitWithin = ({ box }: Shell): boolean => sources.some((source) => holds(box, source));
  const hulls = opaque.filter((shell) => isOutlineHull(shell, viewpoint, isLitWithin));

  const hasOuterLight = hasSky || lights.length > 0 || sources.length > 0;
  let walls = hasOuterLight
    ? opaque.filter((shell) => holds(shell.box, viewpoint) && !isLitWithin(shell) && shell.encloses(viewpoint))
    : [];
  if (walls.length === 0 && isAutomatic && hasSky && sources.length + lights.length === 0)
    walls = outerWalls(opaque, viewpoint);
  if (walls.length > 0) {
    warn(
      `the camera is inside a closed mesh that holds no light. ${isAutomatic ? "Light is let through it." : "Open it, or put a light inside."}`,
    );
    return isAutomatic ? [...hulls, ...walls] : hulls;
  }

  if (hasSky || lamps.length === 0 || lamps.length < Math.max(lights.length, sources.length)) return hulls;
  const bulbs = new Set<Shell>();
  for (const lamp of lamps) {
    const around = opaque.filter((shell) => shell.encloses(lamp) && !holds(shell.box, viewpoint) && !shell.facesInward);
    if (around.length === 0) return hulls;
    for (const shell of around) bulbs.add(shell);
  }
  warn(
    `every light is inside a closed mesh. ${isAutomatic ? "Light is let through those." : "Move them out, or give them shadows: false."}`,
  );
  return isAutomatic ? [...hulls, ...bulbs] : hulls;
}

/** An inverted hull: a single-sided mesh turned inside out, of which the camera sees only the far side. */
function isOutlineHull(shell: Shell, viewpoint: Vector, isLitWithin: (shell: Shell) => boolean): boolean {
  const { material } = shell.part;
  if (material.type !== "pbr" && material.type !== "unlit") return false;
  if (!material.singleSided || holds(shell.box, viewpoint) || !shell.facesInward) return false;
  // A room is inside out too. It is paler, and has an opening or lights of its own.
  const isInk = material.type === "unlit" || Math.max(...material.color.value) < 0.1;
  return isInk || (!isLitWithin(shell) && shell.encloses(centerOf(shell.box)));
}

/** If no ray from the viewpoint gets out of a room of several meshes: those that the rays upward leave by. */
function outerWalls(shells: Shell[], viewpoint: Vector): Shell[] {
  if (!holds(union(shells.map(({ box }) => box)), viewpoint)) return [];
  const walls = new Set<Shell>();
  for (let i = 0; i < PROBES; i++) {
    // A Fibonacci lattice, from the top down.
    const y = 1 - (2 * i + 1) / PROBES;
    const [ring, angle] = [Math.sqrt(1 - y * y), 0.5 + i * Math.PI * (3 - Math.sqrt(5))];
    const direction: Vector = [ring * cos(angle), y, ring * sin(angle)];
    let [last, farthest]: [Shell | undefined, number] = [undefined, 0];
    for (const shell of shells) {
      for (const distance of shell.crossings(viewpoint, direction))
        if (distance > farthest) [last, farthest] = [shell, distance];
    }
    if (!last) return [];
    if (y > 0) walls.add(last);
  }
  return [...walls];
}

/** Without a sky dome, if there is one: a closed mesh that faces inward, around something much smaller. */
export function withoutDome(extent: Extent): Extent {
  const { items } = extent;
  if (items.length < 2 || items.length > MOST_OBJECTS) return extent;
  const shells = items.map(
    ({ instance, part }) => part.shape.type === "mesh" && new Shell(part.shape, part, instance.transform),
  );
  if (!shells.every((shell) => shell !== false)) return extent;
  const dome = shells.reduce((largest, shell) => (sizeOf(shell.box) > sizeOf(largest.box) ? shell : largest));
  // Its ground is as wide as it is, and is found later, as a floor.
  const small = shells.filter(({ box }) => DOME_RATIO * sizeOf(box) < sizeOf(dome.box));
  const isSubject = small.some(({ part }) => !emits(part.material));
  if (!isSubject || !dome.facesInward || !dome.encloses(centerOf(union(small.map(({ box }) => box))))) return extent;
  const isGround = ({ box }: Shell): boolean => box[4] - box[1] < 0.01 * sizeOf(box);
  if (shells.filter((shell) => shell !== dome && !isGround(shell)).length > small.length) return extent;
  const { instance } = items[shells.indexOf(dome)];
  return extent.withParts(new Map([[instance, instance.parts.filter((part) => part !== dome.part)]]));
}
