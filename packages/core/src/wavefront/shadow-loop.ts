/** Traces the queued shadow rays, and follows those that a surface blocks only in part. */
import * as jit from "@rayfarm/jit";
import { forRange, type Int, int, loadInt, type Module, repeatWhile, uniformVariable, when, WORD } from "@rayfarm/jit";
import { rayWalk } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { PASSES_SHADOWS } from "../geometry/part-flags.js";
import { layersOf } from "../integrator/light-layers.js";
import { ShadowPayload } from "../integrator/shadow-ray.js";
import type { State, Steps } from "../integrator/state.js";
import {
  crossMediaUnblocked,
  finishShadowRay,
  MAX_CROSSINGS,
  onShadowHit,
  restartShadowRay,
} from "../integrator/transmittance.js";
import type { Intersectors } from "./intersect.js";
import { advanceIfInMedium } from "./medium-loop.js";
import { ShadowLight, shadowShareOf } from "./path-group.js";
import { BATCH_PATHS } from "./records.js";
import type { Stages } from "./stages.js";

/** Adds the first field of the ray's `light` to its target and its layers, where it `arrives`. */
function deliver({ scene, memory }: Stages, ray: Int, light: State, arrives: jit.Bool): void {
  const colorOf = (state: State): jit.Float =>
    jit
      .loadInts(ray, memory.paths.placeOf(state).offset)
      .and(jit.intLanes(-1, -1, -1, 0))
      .asFloat();
  const add = (state: typeof ShadowLight, color: jit.Float): void => {
    const { target } = memory.paths.read(ray, state);
    jit.store(target, jit.loadFloats(target).add(color));
  };
  const arriving = arrives.select(colorOf(light), 0);
  add(ShadowLight, arriving);
  for (const { state } of layersOf({ scene })) add(shadowShareOf(state), arriving.mul(colorOf(shadowShareOf(state))));
}

/** Gives a function that follows the rays from `start` to `end`, which are at most a batch. */
function defineTransmittance(
  module: Module,
  stages: Stages,
  traversal: Intersectors,
): (...args: [Int, Int, Int]) => void {
  const { scene, memory } = stages;
  const handlers = new Map([[0, (steps: Steps): void => steps.run(finishShadowRay)]]);
  scene.features.variants.forEach((variant, index) => {
    if ((variant.flags & PASSES_SHADOWS) !== 0) handlers.set(index + 1, (steps) => onShadowHit(steps, variant));
  });
  const cross = stages.defineHandlers("cross", handlers);

  return module.define("transmittance", ["int", "int", "int"], (workspace, start, end) => {
    const rays = memory.queue(workspace, "shadows");
    const crossings = uniformVariable(int(0));
    stages.stepsOver(workspace, start, end, int(0)).run(restartShadowRay);
    repeatWhile(
      () => rays.hasAny().and(crossings.get().lt(MAX_CROSSINGS)),
      () => {
        traversal.findHits(workspace, rays.address, int(0));
        traversal.sortHits(workspace, rays);
        cross(workspace, crossings.get());
        const arrived = memory.sorted(workspace, int(0));
        forRange(arrived.start, arrived.end, WORD, (entry) =>
          deliver(stages, loadInt(entry), ShadowPayload, jit.bool(true)),
        );
        crossings.update((count) => count.add(1));
      },
    );
    rays.clear();
  });
}

/** Gives a function that adds the light of each queued shadow ray, as far as it gets through. */
export function defineShadowLoop(module: Module, stages: Stages, intersectors: Intersectors): (workspace: Int) => void {
  const { scene, memory } = stages;
  if (memory.shadowRays === 0) return () => undefined;
  const follow = scene.hasParts(PASSES_SHADOWS) ? defineTransmittance(module, stages, intersectors) : undefined;

  return module.define("traceShadows", ["int"], (workspace) => {
    const [blocked, inMedia] = [memory.queue(workspace, "blocked"), memory.queue(workspace, "inMedia")];
    blocked.clear();
    inMedia.clear();
    blocked.open((passable) =>
      inMedia.open((dimmed) =>
        intersectors.findBlockers(workspace, (ray, blocker) => {
          let arrives = rayWalk(ray).get("triangle").spread().eq(0);
          if (scene.media !== undefined) {
            const advance = rayWalk(ray).get("triangle").eq(0).select(advanceIfInMedium(stages, ray), 0);
            dimmed.push(ray, advance);
            arrives = arrives.and(advance.eq(0));
          }
          deliver(stages, ray, ShadowLight, arrives);
          if (follow === undefined) return;
          const mayPass = Part.at(blocker()).get("flags").and(memory.paths.read(ray, ShadowPayload).passes).ne(0);
          passable.push(ray, mayPass.toInt().mul(WORD));
        }),
      ),
    );
    if (scene.media !== undefined) {
      stages.stepsOver(workspace, inMedia.start, inMedia.end, int(0)).run(crossMediaUnblocked);
      forRange(inMedia.start, inMedia.end, WORD, (entry) =>
        deliver(stages, loadInt(entry), ShadowPayload, jit.bool(true)),
      );
    }
    if (follow === undefined) return;
    when(blocked.hasAny(), () =>
      forRange(blocked.start, blocked.end, BATCH_PATHS * WORD, (first) =>
        follow(workspace, first, first.add(blocked.end.sub(first).min(BATCH_PATHS * WORD))),
      ),
    );
  });
}
