/**
 * Runs the integrator as a wavefront: Laine, Karras and Aila 2013, "Megakernels Considered Harmful". All the paths of
 * a batch find their hits together; then those that share a shader variant take its steps together, four to a vector.
 */
import { forRange, type Int, int, loadInt, type Module, repeatWhile, uniformVariable, when, WORD } from "@rayfarm/jit";
import { rayState, startRay } from "../bvh/ray.js";
import { globals } from "../globals.js";
import { cameraRay } from "../integrator/camera.js";
import { SpecularChain } from "../integrator/guides.js";
import { MediumEvent } from "../integrator/medium.js";
import { onMiss, onRay } from "../integrator/escape.js";
import { isWorthTracing, onHit, onMediumScatter } from "../integrator/path.js";
import type { StagedScene } from "../integrator/scene.js";
import type { Steps } from "../integrator/state.js";
import { forEachGroup } from "../runtime/queue.js";
import type { BatchMemory } from "./batch-memory.js";
import { followBranches, prepareBranches } from "./branch-loop.js";
import { intersectors } from "./intersect.js";
import { defineMediumLoop } from "./medium-loop.js";
import { defineShadowLoop } from "./shadow-loop.js";
import { Stages } from "./stages.js";
import { defineSubsurfaceLoop } from "./subsurface-loop.js";
import type { DepartureLog } from "./departure-log.js";

/** Drops the shadow rays, the branches, and the paths that have found the denoiser's guides. */
function keepGuideSeekers(memory: BatchMemory, workspace: Int): void {
  const live = memory.queue(workspace, "live");
  const { start, end } = live;
  memory.queue(workspace, "shadows").clear();
  memory.queue(workspace, "branches").clear();
  live.clear();
  if (!memory.paths.states.includes(SpecularChain)) return;
  live.open((queue) =>
    forRange(start, end, WORD, (place) => {
      const path = loadInt(place);
      when(memory.paths.read(path, SpecularChain).isUnbroken, () => queue.push(path));
    }),
  );
}

/** Gives a function that follows the paths in the live queue to their ends or, with `guidesOnly`, to their guides. */
export function definePathLoop(
  module: Module,
  scene: StagedScene,
  memory: BatchMemory,
  log: DepartureLog | undefined,
): (workspace: Int, guidesOnly: Int) => void {
  const stages = new Stages(module, scene, memory);
  const traversal = intersectors(module, scene, memory);
  const traceShadows = defineShadowLoop(module, stages, traversal);
  const handlers = [onMiss, ...scene.features.variants.map((variant) => (steps: Steps) => onHit(steps, variant))];
  const scatters = scene.features.media?.scatters === true;
  if (scatters) handlers.push(onMediumScatter);
  const toMedium = (path: Int, variant: Int): Int =>
    memory.paths.read(path, MediumEvent).scatters.select(int(handlers.length - 1), variant);
  const crossMedia = defineMediumLoop(module, stages, traceShadows);
  const shade = stages.defineHandlers("shade", new Map(handlers.entries()));
  const walkBeneath = defineSubsurfaceLoop(module, stages, traversal, traceShadows);

  const bounce = module.define("bounce", ["int", "int", "int"], (workspace, depth, guidesOnly) => {
    const live = memory.queue(workspace, "live");
    traversal.findHits(workspace, live.address, depth.eq(0).toInt());
    log?.note(workspace);
    onRay(stages.stepsOver(workspace, live.start, live.end, depth));
    crossMedia?.(workspace, depth);
    prepareBranches(stages, workspace);
    traversal.sortHits(workspace, live, scatters ? toMedium : undefined);
    shade(workspace, depth);
    when(guidesOnly.ne(0), () => keepGuideSeekers(memory, workspace));
    traceShadows(workspace);
    walkBeneath?.(workspace, depth);
  });

  return module.define("tracePaths", ["int", "int"], (workspace, guidesOnly) => {
    const depth = uniformVariable(int(0));
    for (const name of ["shadows", "walking", "branches"] as const) memory.queue(workspace, name).clear();
    memory.allowSplitting(workspace, true);
    repeatWhile(
      () => memory.queue(workspace, "live").hasAny().and(isWorthTracing(scene, depth.get())),
      () => {
        bounce(workspace, depth.get(), guidesOnly);
        when(depth.get().eq(0), () => log?.noteDirectLight(workspace));
        if (memory.splits) followBranches(stages, workspace, depth.get(), (own) => bounce(workspace, own, int(0)), log);
        depth.update((count) => count.add(1));
      },
    );
  });
}

/** Notes which sample of which pixel a path is, for `defineCameraStage`. */
export function assignSample(path: Int, x: Int, y: Int, sample: Int): void {
  rayState(path).write({ seed: x.or(y.shl(16)), sample });
}

/** Gives a function that starts the paths in the live queue. Define it last: it sets the states that are used by then. */
export function defineCameraStage(module: Module, scene: StagedScene, memory: BatchMemory): (workspace: Int) => void {
  return module.define("camera", ["int"], (workspace) => {
    const { start, end } = memory.queue(workspace, "live");
    forEachGroup(start, end, ({ addresses }) => {
      const { seed: pixel, sample } = rayState(addresses).read("seed", "sample");
      const ray = cameraRay(scene.features, pixel.and(0xffff), pixel.shr(16), sample);
      startRay(
        addresses,
        { ...ray, world: globals().get("world") },
        { instanced: scene.instanced, keepsDirection: true },
      );
      rayState(addresses).write({ time: ray.time, seed: ray.seed, sample, tag: 0 });
      for (const state of memory.paths.states) {
        if (state.initial !== undefined) memory.paths.write(addresses, state, state.initial(ray));
      }
    });
  });
}
