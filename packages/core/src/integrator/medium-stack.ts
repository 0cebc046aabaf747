/** The media that a path is inside of. Unlike solids, they add up where they overlap. */
import { type Bool, type Float, type Int, int, type Vec3 } from "@rayfarm/jit";
import { FAR } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { flagsOf, PartFlag } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import type { MediumRay } from "../media/segment.js";
import { hash } from "../sampler/sampler.js";
import { type Path, pathState, type Ray, type SampleId, type Values } from "./state.js";
import { Vertex } from "./vertex.js";

/** Handles of `Medium` records, with any zeros last. The fog is not among them. */
export const MediumStack = pathState({ first: "int", second: "int", third: "int", fourth: "int" }, () => {
  const { cameraMedium0, cameraMedium1, cameraMedium2, cameraMedium3 } = globals().read();
  return { first: cameraMedium0, second: cameraMedium1, third: cameraMedium2, fourth: cameraMedium3 };
});

function isInside(path: Path, part: Int): Bool {
  const medium = Part.at(part).get("interior");
  return Object.values(path.read(MediumStack))
    .map((entry) => entry.eq(medium))
    .reduce((any, one) => any.or(one));
}

/** The media around a ray that leaves the vertex, whose part may have these `flags`. */
export function mediaAfter(path: Path, flags: number, transmitted: Bool): Values<typeof MediumStack.fields> {
  const stack = path.read(MediumStack);
  if ((flags & PartFlag.volume) === 0) return stack;
  const { part, frontFace } = path.read(Vertex);
  const medium = Part.at(part).get("interior");
  const entries = Object.values(stack);
  const isKnown = isInside(path, part);
  const crosses = transmitted.and(flagsOf(part, flags)(PartFlag.volume));
  const [enters, leaves] = [crosses.and(frontFace).and(isKnown.not()), crosses.and(frontFace.not())];
  let removed = leaves.and(false);
  const [first, second, third, fourth] = entries.map((entry, level) => {
    removed = removed.or(leaves.and(entry.eq(medium)));
    const kept = removed.select(entries.at(level + 1) ?? int(0), entry);
    return enters.select(level === 0 ? medium : entries[level - 1], kept);
  });
  return { first, second, third, fourth };
}

/**
 * A ray that leaves a medium starts just before its boundary, and skips that triangle. If it started beyond, it would
 * miss a floor that the medium's box rests on. Call it while the path is still in the medium.
 */
export function besideBoundary(path: Path, flags: number, ray: Ray): Ray {
  if ((flags & PartFlag.boundary) === 0) return ray;
  const { part, position, geometricNormal, uncertainty, frontFace } = path.read(Vertex);
  // Along an edge it then meets the next triangle too, but is no longer inside.
  const leaves = flagsOf(part, flags)(PartFlag.boundary).and(frontFace.not()).and(isInside(path, part));
  const canSkip = ray.from?.triangle.ne(0) ?? false;
  return { ...ray, origin: position.add(geometricNormal.mul(uncertainty)).where(leaves.and(canSkip), ray.origin) };
}

/** Where a ray is inside the fog's box, as the slab test gives it. */
function withinFog(origin: Vec3, direction: Vec3, distance: Float): { start: Float; end: Float } {
  const { fogLow, fogHigh } = globals().read("fogLow", "fogHigh");
  const inverse = direction.map((way) => way.abs().lt(1e-20).select(1e20, way.reciprocal()));
  const [toLow, toHigh] = [fogLow, fogHigh].map((plane) => plane.sub(origin).mul(inverse));
  const end = toLow.max(toHigh).neg().maxComponent().neg().clamp(0, distance);
  return { start: toLow.min(toHigh).maxComponent().clamp(0, end), end };
}

/** The path's media along a ray with a unit direction. */
export function mediumRayOf(path: Path, ray: SampleId & { origin: Vec3; direction: Vec3; distance: Float }): MediumRay {
  const { origin, direction, distance, time } = ray;
  const fog = path.scene.features.media?.fog;
  // A ray that leaves the scene was in no closed shape, whatever an open one has made the stack say.
  const own: Int[] = Object.values(path.read(MediumStack)).map((medium) => distance.lt(FAR).select(medium, 0));
  const media = fog === undefined ? [...own, int(0)] : [globals().get("fog"), ...own];
  const range = fog === "bounded" ? withinFog(origin, direction, distance) : { start: distance.mul(0), end: distance };
  const seed = hash(hash(ray.seed.add(ray.sample.mul(0x9e3779b9))).add(origin.sum().add(direction.x).add(0.5).bits()));
  return { media, origin, direction, ...range, time, seed };
}
