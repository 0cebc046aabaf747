/** The rays that leave a vertex: a shadow ray for each group of lights, and the path's next. */
import { type Bool, type Float, float, forRange, type Int, int, type IntLike, variable, type Vec3 } from "@rayfarm/jit";
import { FAR, RayKind, rayState, startRay } from "../bvh/ray.js";
import { luminance } from "../color.js";
import { leave } from "../geometry/surface.js";
import { globals } from "../globals.js";
import { skyLight } from "./emission.js";
import { pathAt, shadowAt, Tally, TALLY_OFFSET, tallyAt } from "./records.js";
import type { Paths, Stage, Stages } from "./stages.js";
import { usable } from "./vertices.js";

interface Heading {
  direction: Vec3;
  transmitted: Bool;
  /** Absent: to infinity. */
  distance?: Float;
  /** Whether the ray must end at the point at `distance` from the vertex, though it starts beside the vertex. */
  aimed?: boolean;
}

/** `use` tells the rays of one vertex apart: 0 for the path's own, and up to 4 for shadow rays. */
function depart(
  stages: Stages,
  { vertex, depth }: Paths,
  rays: Int,
  heading: Heading,
  kind: IntLike,
  use: number,
): void {
  const surface = vertex.read();
  const { origin, clear } = leave(surface, heading.direction, heading.transmitted);
  let { direction, distance = float(FAR) } = heading;
  if (heading.aimed === true) {
    direction = direction.mul(distance).sub(origin.sub(surface.position));
    distance = distance.gt(0).select(1, 0);
  }
  const from = { instance: clear.select(surface.instance, 0), triangle: clear.select(surface.triangle, 0) };
  startRay(rays, { origin, direction, distance, kind, world: globals().get("world"), from }, stages.instanced);
  if (stages.cutsOut || (stages.plan.motion && use > 0)) {
    rayState(rays).write({
      time: surface.time,
      seed: surface.seed,
      sample: surface.sample,
      tag: depth.mul(5).add(use + 1),
    });
  }
}

/** Keeps one of a group's candidates, by the light that it would add, which then stands for them all. */
function keepOne(paths: Paths, first: Int, end: Int): Heading & { light: Vec3 } {
  const { direction, distance, weight, transmitted, random } = paths.candidate(first).read();
  if (first.constant !== undefined && end.constant === first.constant + 1)
    return { direction, distance, transmitted, light: weight };
  const total = variable(float(0));
  forRange(first, end, 1, (index) => total.update((sum) => sum.add(paths.candidate(index).get("weight").sum())));
  const kept = {
    direction: variable(direction),
    distance: variable(distance),
    weight: variable(weight),
    transmitted: variable(transmitted),
  };
  const rest = variable(random.mul(total.get()).sub(weight.sum()));
  forRange(first.add(1), end, 1, (index) => {
    const next = paths.candidate(index).read();
    const passed = rest.get().ge(0).and(next.weight.sum().gt(0));
    kept.direction.update((old) => next.direction.where(passed, old));
    kept.weight.update((old) => next.weight.where(passed, old));
    kept.distance.update((old) => passed.select(next.distance, old));
    kept.transmitted.update((old) => passed.select(next.transmitted, old));
    rest.update((old) => old.sub(next.weight.sum()));
  });
  const light = kept.weight.get().mul(total.get().div(kept.weight.get().sum()).max(0));
  return { direction: kept.direction.get(), distance: kept.distance.get(), transmitted: kept.transmitted.get(), light };
}

type Target = "radiance" | "received";

function sendShadow(stages: Stages, paths: Paths, index: number, heading: Heading, light: Vec3, into: Target): void {
  const rays = stages.shadowsOf(paths.addresses, index);
  depart(stages, paths, rays, heading, RayKind.shadow, index + 1);
  shadowAt(rays).write({ light, target: paths.addresses.add(TALLY_OFFSET + Tally.offsets[into]) });
  paths.queue("shadows", rays, light.sum().gt(0));
}

/** Gives the light that each shadow ray carries. */
function sendShadows(stages: Stages, paths: Paths, into: Target): Vec3[] {
  const bounds = stages.candidateBounds(paths.depth);
  return stages.lightGroups.map((group, index) => {
    const { light, ...heading } = keepOne(paths, bounds[index], bounds[index + 1]);
    sendShadow(stages, paths, index, { ...heading, aimed: !group.distant }, light, into);
    return light;
  });
}

export function shadowStage(stages: Stages): Stage {
  return stages.define("sendShadows", (paths) => void sendShadows(stages, paths, "radiance"));
}

/**
 * Russian roulette. A path goes on for sure while its throughput is above this; below, with the chance that brings
 * it back up to this.
 */
const ROULETTE_BELOW = 1 / 8;

export function continueStage(stages: Stages): Stage {
  return stages.define("continue", (paths) => {
    const { wi, weight, pdf, transmitted, roulette, throughput: before } = paths.vertex.read();
    const throughput = usable(before.mul(weight));
    const chance = throughput
      .maxComponent()
      .mul(1 / ROULETTE_BELOW)
      .min(1);
    const kind = pdf.gt(0).select(int(RayKind.scattered), RayKind.delta);
    depart(stages, paths, paths.addresses, { direction: wi, transmitted }, kind, 0);
    pathAt(paths.addresses).write({ throughput: throughput.div(chance), pdf });
    paths.queue("live", paths.addresses, roulette.lt(chance).and(wi.lengthSquared().gt(0.5)));
  });
}

/** A path ends on a shadow catcher, having measured the direct light there with and without what is in the way. */
export function catcherStage(stages: Stages): Stage {
  return stages.define("catchShadows", (paths) => {
    const { wi, pdf, transmitted, direction } = paths.vertex.read();
    const lights = sendShadows(stages, paths, "received");
    const fromSky = usable(skyLight(stages, wi, { pdf, depth: paths.depth }));
    sendShadow(stages, paths, lights.length, { direction: wi, transmitted }, fromSky, "received");
    const unblocked = luminance([...lights, fromSky].reduce((sum, light) => sum.add(light)));
    const backdrop = stages.plan.transparent ? 0 : usable(stages.sky.seen(direction).radiance);
    const fades = stages.plan.shadings.some(({ code, format }) => code.catchesShadows && format?.colors !== undefined);
    const caught = fades ? paths.vertex.get("vertexAlpha") : 1;
    tallyAt(paths.addresses).write({ radiance: 0, alpha: 0, backdrop, caught, received: 0, unblocked });
  });
}
