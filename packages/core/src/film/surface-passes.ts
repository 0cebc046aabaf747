/**
 * Passes that describe the first surface. They are 0 where nothing is hit. A mean of depths, places, ids or motions
 * would be one that nothing has, so those are one sample's.
 */
import type { Float } from "@rayfarm/jit";
import { pathState } from "../integrator/state.js";
import type { FirstHit, Pass, PathStates } from "./pass.js";

const Albedo = pathState({ albedo: "vec3" }, () => ({ albedo: 0 }));
export const ALBEDO: Pass = {
  onFirstHit: (path, { albedo }) => path.write(Albedo, { albedo: albedo.map((part) => part.clamp(0, 1)) }),
  resolve: (pixel) => pixel.mean(pixel.sum(Albedo).albedo).components,
};

const Normal = pathState({ normal: "vec3" }, () => ({ normal: 0 }));
export const NORMAL: Pass = {
  onFirstHit: (path, { normal }) => path.write(Normal, { normal: normal.map((part) => part.clamp(-1, 1)) }),
  resolve: (pixel) => pixel.mean(pixel.sum(Normal).normal).components,
};

const Depth = pathState({ depth: "float", axisCosine: "float" }, ({ axisCosine }) => ({ depth: 0, axisCosine }));
const recordDepth: Pass["onFirstHit"] = (path, { distance, nearDepth }) =>
  path.write(Depth, { depth: path.read(Depth).axisCosine.mul(distance).add(nearDepth) });

/** Along the camera's axis. */
export const depthPass = (sample: "first" | "central"): Pass => ({
  needsFullFloat: true,
  onFirstHit: recordDepth,
  resolve: (pixel) => [pixel[sample](Depth).depth],
});

/** From the camera itself. */
export const distanceOf = (path: PathStates, { distance, nearDepth }: FirstHit): Float =>
  distance.add(nearDepth.div(path.read(Depth).axisCosine));

const Position = pathState({ position: "vec3" }, () => ({ position: 0 }));
export const POSITION: Pass = {
  needsFullFloat: true,
  onFirstHit: (path, { position }) => path.write(Position, { position }),
  resolve: (pixel) => pixel.central(Position).position.components,
};

export function idPass(sample: "first" | "central", idOf: (hit: FirstHit) => Float): Pass {
  const Id = pathState({ id: "float" }, () => ({ id: 0 }));
  return {
    needsFullFloat: true,
    onFirstHit: (path, hit) => path.write(Id, { id: idOf(hit) }),
    resolve: (pixel) => [pixel[sample](Id).id],
  };
}

const STILL = { nextX: 0, nextY: 0, previousX: 0, previousY: 0 };
const Motion = pathState({ nextX: "float", nextY: "float", previousX: "float", previousY: "float" }, () => STILL);
/** To the next frame in x and y, then to the previous one. */
export const MOTION: Pass = {
  needsFullFloat: true,
  readsLabels: true,
  readsMotion: true,
  onFirstHit(path, hit) {
    const [previous, next] = hit.motion();
    path.write(Motion, { nextX: next.x, nextY: next.y, previousX: previous.x, previousY: previous.y });
  },
  resolve(pixel) {
    const { nextX, nextY, previousX, previousY } = pixel.central(Motion);
    return [nextX, nextY, previousX, previousY];
  },
};
