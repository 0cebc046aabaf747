/** Hands what the camera sees to the film's passes. */
import { type Bool, bool, type Float, float, type Vec3, when } from "@rayfarm/jit";
import { gather } from "../film/channels.js";
import type { FirstHit } from "../film/pass.js";
import { Closeness } from "../film/pixel.js";
import { labelsAt } from "../geometry/labels.js";
import { Part } from "../geometry/layout.js";
import { PartFlag } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import { hash, unitOf } from "../sampler/sampler.js";
import type { MaterialPoint } from "../shading/inputs.js";
import type { ShaderVariant } from "../shading/variants.js";
import { nearDepth } from "./camera.js";
import { motionAt } from "./motion.js";
import { type Path, pathState, statesWhere, type Steps } from "./state.js";
import { finite, Scattered } from "./transport.js";
import { materialPointAt, shadingFrameAt, Vertex } from "./vertex.js";

/** Where camera rays pass transparent surfaces or media: how far this one has come, and whether it has stopped. */
const Sight = pathState({ distance: "float", hasStopped: "bool" }, () => ({ distance: 0, hasStopped: false }));

const wantsSurfaces = ({ scene: { features } }: Steps): boolean =>
  gather(features.film, "onFirstHit").length + gather(features.film, "onSurfaceSeen").length > 0;

/** Call it once the vertex has chosen whether the path passes through. */
export function recordFirstHitOf(steps: Steps, variant: ShaderVariant): void {
  const { scene, depth } = steps;
  if (!wantsSurfaces(steps)) return;
  when(depth.eq(0).or(scene.hasParts(PartFlag.transparent)), () => steps.run(recordFirstHit, variant));
}

/** What a path meets after it has scattered in a medium is not what the camera sees. */
export function loseSightOf(steps: Steps): void {
  if (wantsSurfaces(steps)) steps.run(loseSight);
}

function loseSight(path: Path): void {
  const { closeness } = path.read(Closeness);
  // Any sample that got through the medium stands better for the pixel.
  path.write(Closeness, { closeness: path.read(Sight).hasStopped.select(closeness, closeness.mul(1e-6)) });
  path.write(Sight, { distance: 0, hasStopped: true });
}

function followSight(path: Path, variant: ShaderVariant): { isSeen: Bool; isFirst: Bool; distance: Float } {
  const { distance } = path.read(Vertex);
  const { scene } = path;
  if (!scene.hasParts(PartFlag.transparent) && scene.media === undefined)
    return { isSeen: bool(true), isFirst: bool(true), distance };
  const sight = path.read(Sight);
  const stops = variant.code.shader.transparent === undefined ? bool(true) : path.read(Scattered).isTransparent.not();
  path.write(Sight, { distance: sight.distance.add(distance), hasStopped: sight.hasStopped.or(stops) });
  const isSeen = sight.hasStopped.not();
  return { isSeen, isFirst: stops.and(isSeen), distance: sight.distance.add(distance) };
}

const meanOf = (color: Vec3): Float => finite(color).sum().div(3);

function firstHitAt(path: Path, variant: ShaderVariant, point: MaterialPoint, distance: Float): FirstHit {
  const { position, part, u0, v0 } = path.read(Vertex);
  return {
    position: position.add(globals().get("origin")),
    distance,
    nearDepth: nearDepth(path.scene.features),
    albedo: variant.code.shader.albedo(point),
    normal: shadingFrameAt(path, point, variant).frame.z,
    objectId: Part.at(part).get("objectId").toFloat(),
    uv: { u: u0, v: v0 },
    labels: () => labelsAt(part),
    motion: () => motionAt(path, variant),
  };
}

function recordFirstHit(path: Path, variant: ShaderVariant): void {
  const { film } = path.scene.features;
  const { isSeen, isFirst, distance } = followSight(path, variant);
  const point = materialPointAt(path, variant);
  const [forFirst, forAll] = [gather(film, "onFirstHit"), gather(film, "onSurfaceSeen")];
  if (forFirst.length > 0) {
    const hit = firstHitAt(path, variant, point, distance);
    for (const hook of forFirst) hook(statesWhere(path, isFirst), hit);
  }
  if (forAll.length === 0) return;
  const { part, throughput, seed, sample } = path.read(Vertex);
  const through = variant.code.shader.transparent?.(point);
  const surface = {
    labels: labelsAt(part),
    coverage: meanOf(throughput).mul(through === undefined ? float(1) : meanOf(through).oneMinus().max(0)),
    random: unitOf(hash(hash(seed.add(sample.mul(0x85ebca6b))).add(path.depth))),
  };
  for (const hook of forAll) hook(statesWhere(path, isSeen), surface);
}
