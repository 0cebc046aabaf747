/**
 * The path tracer: Veach's estimator with multiple importance sampling, run as a wavefront. All the paths of a batch
 * find their hits together, and then those that share a shading go through its stages together, four to a vector.
 */
import { forRange, type Int, int, repeatWhile, uniformVariable, when, WORD } from "@rayfarm/jit";
import { globals } from "../globals.js";
import type { Shading } from "../shading/shadings.js";
import { cameraStage } from "./camera.js";
import { glowStage, missStages } from "./emission.js";
import { intersectors } from "./intersect.js";
import { lightStage, passStage, scatterStage } from "./scatter.js";
import { catcherStage, continueStage, shadowStage } from "./spawn.js";
import { CHUNK_PATHS, type Stage, type Stages } from "./stages.js";
import { surfaceNeedsOf, surfaceStage } from "./vertices.js";

/** Defines each stage once, however many shadings ask for it. */
function sharing(): (key: unknown, define: (name: string) => Stage) => Stage {
  const known = new Map<string, Stage>();
  return (key, define) => {
    const name = JSON.stringify(key);
    const stage = known.get(name) ?? define(name);
    known.set(name, stage);
    return stage;
  };
}

/** All that happens at a vertex with this shading. */
function vertexStep(stages: Stages, shading: Shading, number: number, shared: ReturnType<typeof sharing>): Stage {
  const needs = surfaceNeedsOf(shading);
  const findSurface = shared(["surface", needs], (name) => surfaceStage(stages, name, needs));
  const notePasses = stages.plan.passes ? passStage(stages, `passes${number}`, shading) : undefined;
  const addGlow = glowStage(stages, `glow${number}`, shading);
  const scattering = scatterStage(stages, `scatter${number}`, shading);

  const steps: Stage[] = [];
  if (scattering !== undefined) {
    const lit = !scattering.allDelta && stages.lightGroups.length > 0;
    // A model that shades the ground from its own glow would stand in a dark haze.
    const wanted = { transmits: scattering.transmits, lampsOnly: shading.code.catchesShadows };
    if (lit) steps.push(shared(["lights", wanted], (name) => lightStage(stages, name, wanted)));
    steps.push(scattering.stage);
    if (shading.code.catchesShadows) steps.push(shared("catcher", () => catcherStage(stages)));
    else {
      if (lit) steps.push(shared("shadows", () => shadowStage(stages)));
      steps.push(shared("continue", () => continueStage(stages)));
    }
  }

  return (...paths) => {
    const depth = paths[3];
    findSurface(...paths);
    if (notePasses !== undefined) when(depth.eq(0), () => notePasses(...paths));
    addGlow?.(...paths);
    when(depth.le(globals().get("maxBounces")), () => steps.forEach((step) => step(...paths)));
  };
}

/** Gives a function that follows the paths in the live queue from the camera to their ends. */
export function definePathTracer(stages: Stages): (workspace: Int) => void {
  const { plan } = stages;
  const leaveCamera = cameraStage(stages);
  const { findHits, traceShadows } = intersectors(stages);
  const addSky = missStages(stages);
  const shared = sharing();
  const vertexSteps = plan.shadings.map((shading, index) => vertexStep(stages, shading, index + 1, shared));

  // After the last scattering a ray only looks for light, and there may be none that it could find.
  const findsLight =
    plan.sky !== "black" ||
    plan.shadings.some(({ code }) => code.shader.emission !== undefined) ||
    plan.distantLights.kinds.some((kind) => kind.seen !== undefined);

  return stages.module.define("tracePaths", ["int"], (workspace) => {
    const live = stages.queue(workspace, "live");
    const depth = uniformVariable(int(0));
    stages.queue(workspace, "shadows").clear();
    leaveCamera(workspace, live.start, live.end, depth.get());
    repeatWhile(
      () => live.end.ne(live.start).and(depth.get().le(globals().get("maxBounces").add(Number(findsLight)))),
      () => {
        findHits(workspace);
        const { start, end } = stages.sorted(workspace, int(0));
        when(
          depth.get().eq(0),
          () => addSky.fromCamera(workspace, start, end, depth.get()),
          () => addSky.scattered(workspace, start, end, depth.get()),
        );
        vertexSteps.forEach((step, index) => {
          const hits = stages.sorted(workspace, int(index + 1));
          forRange(hits.start, hits.end, CHUNK_PATHS * WORD, (chunk) => {
            step(workspace, chunk, chunk.add(hits.end.sub(chunk).min(CHUNK_PATHS * WORD)), depth.get());
          });
        });
        traceShadows(workspace);
        depth.update((count) => count.add(1));
      },
    );
  });
}
