/** Hands what the camera sees first to the film's channels. */
import { type Bool, bool, type Float, when } from "@rayfarm/jit";
import { channelsNamed } from "../film/channels.js";
import { Part } from "../geometry/layout.js";
import { PartFlag } from "../geometry/part-flags.js";
import type { ShaderVariant } from "../shading/variants.js";
import { nearDepth } from "./camera.js";
import { type Path, pathState, type Steps, writeWhere } from "./state.js";
import { Scattered } from "./transport.js";
import { materialPointAt, shadingFrameAt, Vertex } from "./vertex.js";

/** Where camera rays pass transparent surfaces: how far this one has come, and whether it has stopped. */
const Sight = pathState({ distance: "float", hasStopped: "bool" }, () => ({ distance: 0, hasStopped: false }));

/** Call it once the vertex has chosen whether the path passes through. */
export function recordFirstHitOf(steps: Steps, variant: ShaderVariant): void {
  const { scene, depth } = steps;
  if (channelsNamed(scene.features.channels).every((channel) => channel.onFirstHit === undefined)) return;
  when(depth.eq(0).or(scene.hasParts(PartFlag.transparent)), () => steps.run(recordFirstHit, variant));
}

function followSight(path: Path, variant: ShaderVariant): { isFirst: Bool; distance: Float } {
  const { distance } = path.read(Vertex);
  if (!path.scene.hasParts(PartFlag.transparent)) return { isFirst: bool(true), distance };
  const sight = path.read(Sight);
  const stops = variant.code.shader.transparent === undefined ? bool(true) : path.read(Scattered).isTransparent.not();
  path.write(Sight, { distance: sight.distance.add(distance), hasStopped: sight.hasStopped.or(stops) });
  return { isFirst: stops.and(sight.hasStopped.not()), distance: sight.distance.add(distance) };
}

function recordFirstHit(path: Path, variant: ShaderVariant): void {
  const { isFirst, distance } = followSight(path, variant);
  const point = materialPointAt(path, variant);
  const { position, part } = path.read(Vertex);
  const hit = {
    position,
    distance,
    nearDepth: nearDepth(path.scene.features),
    point,
    albedo: variant.code.shader.albedo(point),
    normal: shadingFrameAt(path, point, variant).frame.z,
    objectId: Part.at(part).get("objectId"),
  };
  const states: Pick<Path, "read" | "write"> = {
    read: (state) => path.read(state),
    write: (state, values) => writeWhere(path, isFirst, state, values),
  };
  for (const channel of channelsNamed(path.scene.features.channels)) channel.onFirstHit?.(states, hit);
}
