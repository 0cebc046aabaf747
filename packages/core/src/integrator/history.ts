/**
 * What a path has done so far, where its depth does not tell: because it passes some surfaces without a bounce, or
 * because limits, lights or materials go by the kinds of its bounces. Those rules are Cycles'.
 */
import { type Bool, bool, type Float, float, type Int, int } from "@rayfarm/jit";
import { RayKind } from "../bvh/ray.js";
import { globals } from "../globals.js";
import type { RayHistory, ScatteringPoint } from "../materials/material.js";
import { type Path, pathState } from "./state.js";

const History = pathState(
  {
    /** A bit of `RayKind`: that of the last bounce. */
    kind: "int",
    bounces: "int",
    /** Of the vertex where it last bounced. */
    bounceDepth: "int",
    /** The transparent surfaces that it has passed. */
    transparent: "int",
  },
  () => ({ kind: RayKind.camera, bounces: 0, bounceDepth: 0, transparent: 0 }),
);

const BouncesByKind = pathState({ diffuse: "int", glossy: "int", transmission: "int", leastPdf: "float" }, () => ({
  diffuse: 0,
  glossy: 0,
  transmission: 0,
  leastPdf: Infinity,
}));

const VolumeBounces = pathState({ volume: "int" }, () => ({ volume: 0 }));

const limitsVolumeBounces = ({ scene: { features } }: Path): boolean =>
  features.volumeBounceLimit && features.media?.scatters === true;

/** The bit of `RayKind` of the ray that the path has just followed. Only for a scene that `tracksHistory`. */
export const rayKindOf = (path: Path): Int => path.read(History).kind;

export const isCameraRay = (path: Path): Bool =>
  path.scene.tracksHistory ? rayKindOf(path).eq(RayKind.camera) : path.depth.eq(0);

export const bouncesOf = (path: Path): Int => (path.scene.tracksHistory ? path.read(History).bounces : path.depth);

/** The depth of the vertex whose BSDF sample the path follows. */
export const bounceDepthOf = (path: Path): Int =>
  path.scene.tracksHistory ? path.read(History).bounceDepth : path.depth.sub(1);

/** How many more transparent surfaces the path, or a shadow ray from it, may pass. */
export const transparentBouncesLeft = (path: Path): Int =>
  globals().get("maxTransparentBounces").sub(path.read(History).transparent);

/** Past a limit, a path only looks for light. */
export function mayBounce(path: Path): Bool {
  if (!path.scene.tracksHistory) return bool(true);
  const limits = globals().read();
  const inVolumes = !limitsVolumeBounces(path) || path.read(VolumeBounces).volume.le(limits.maxVolumeBounces);
  const isWithin = bouncesOf(path).le(limits.maxBounces).and(transparentBouncesLeft(path).gt(0)).and(inVolumes);
  if (!path.scene.features.bounceLimits) return isWithin;
  const { diffuse, glossy, transmission } = path.read(BouncesByKind);
  return isWithin
    .and(diffuse.le(limits.maxDiffuseBounces))
    .and(glossy.le(limits.maxGlossyBounces))
    .and(transmission.le(limits.maxTransmissionBounces));
}

/** What happens to a path at a vertex. */
export interface Bounce {
  /** A bit of `RayKind`. */
  kind: Int;
  /** Per solid angle; 0 for a delta lobe. */
  pdf: Float;
  /** It goes on as it came, and is still the BSDF sample of the vertex before. */
  passes: Bool;
  /** It passes a surface that counts as transparent. */
  isTransparent: Bool;
  /** It changes its course, but that does not count toward the limits. */
  isFree: Bool;
}

/** Gives the kind of the path's next ray, and whether the limits let it go on. */
export function recordBounce(path: Path, bounce: Bounce): { kind: Int; allowed: Bool } {
  const { scene, depth } = path;
  if (!scene.tracksHistory) return { kind: bounce.kind, allowed: bool(true) };
  const { passes, isTransparent, isFree } = bounce;
  const counts = passes.or(isFree).not();
  const allowed = counts.select(mayBounce(path), transparentBouncesLeft(path).gt(0));
  const old = path.read(History);
  const kind = passes.select(old.kind, bounce.kind);
  path.write(History, {
    kind,
    bounces: old.bounces.add(counts.toInt()),
    bounceDepth: passes.select(old.bounceDepth, depth),
    transparent: old.transparent.add(isTransparent.toInt()),
  });
  if (limitsVolumeBounces(path))
    path.write(VolumeBounces, {
      volume: path.read(VolumeBounces).volume.add(counts.and(kind.eq(RayKind.volume)).toInt()),
    });
  if (scene.tracksKinds) {
    const { diffuse, glossy, transmission, leastPdf } = path.read(BouncesByKind);
    const step = (kinds: number): Int => counts.and(kind.and(kinds).ne(0)).toInt();
    path.write(BouncesByKind, {
      diffuse: diffuse.add(step(RayKind.diffuse)),
      glossy: glossy.add(step(RayKind.glossy)),
      transmission: transmission.add(step(RayKind.transmission)),
      leastPdf: bounce.pdf.gt(0).and(passes.not()).select(bounce.pdf.min(leastPdf), leastPdf),
    });
  }
  return { kind, allowed };
}

const DIFFUSE_LOBES = RayKind.diffuse | RayKind.diffuseTransmission;

function describeRay(
  kind: Int,
  counts: Record<"bounces" | "diffuse" | "glossy" | "transmission" | "transparent", Int>,
): RayHistory {
  const isAnyOf = (kinds: number): Bool => kind.and(kinds).ne(0);
  return {
    isCamera: isAnyOf(RayKind.camera),
    isShadow: isAnyOf(RayKind.shadow),
    isDiffuse: isAnyOf(DIFFUSE_LOBES),
    isGlossy: isAnyOf((RayKind.delta | RayKind.scattered) & ~(DIFFUSE_LOBES | RayKind.volume)),
    isSingular: isAnyOf(RayKind.delta),
    isReflection: isAnyOf(RayKind.diffuse | RayKind.glossy),
    isTransmission: isAnyOf(RayKind.transmission),
    isVolumeScatter: isAnyOf(RayKind.volume),
    depth: counts.bounces.toFloat(),
    diffuseDepth: counts.diffuse.toFloat(),
    glossyDepth: counts.glossy.toFloat(),
    transmissionDepth: counts.transmission.toFloat(),
    transparentDepth: counts.transparent.toFloat(),
  };
}

/** For the Light Path node. Absent if no material reads it. */
export function rayHistoryOf(path: Path): RayHistory | undefined {
  if (!path.scene.showsHistory) return undefined;
  const history = path.read(History);
  return describeRay(history.kind, { ...history, ...path.read(BouncesByKind) });
}

/** The same for a shadow ray from a vertex that was reached with so many bounces. */
export function shadowRayHistory(bounces: Int, transparent: Int): RayHistory {
  const none = int(0);
  return describeRay(int(RayKind.shadow), {
    bounces: bounces.add(1),
    diffuse: none,
    glossy: none,
    transmission: none,
    transparent,
  });
}

/** How the scene's settings trade caustics for less noise, at the path's vertex. */
export function causticsAt(
  path: Path,
): Pick<ScatteringPoint, "minAlpha" | "reflectiveCaustics" | "refractiveCaustics" | "isAfterDiffuse"> {
  const { filterGlossy, caustics } = path.scene.features;
  const unlessDiffuse = (wanted: boolean): Bool | undefined =>
    wanted ? undefined : rayKindOf(path).and(DIFFUSE_LOBES).eq(0);
  // Path regularisation: the more a path has been spread, the rougher is what it meets after that.
  const sharpness = filterGlossy ? path.read(BouncesByKind).leastPdf.div(globals().get("filterGlossy")) : float(1);
  return {
    minAlpha: filterGlossy ? sharpness.oneMinus().max(0).sqrt().mul(0.5) : undefined,
    isAfterDiffuse: path.scene.tracksKinds ? path.read(BouncesByKind).diffuse.gt(0) : undefined,
    reflectiveCaustics: unlessDiffuse(caustics.reflective),
    refractiveCaustics: unlessDiffuse(caustics.refractive),
  };
}
