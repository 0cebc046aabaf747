/** Takes the paths that are in a medium through it, between finding their hits and sorting them. */
import { bool, forRange, type Int, loadInt, type Module, WORD } from "@rayfarm/jit";
import { crossMedia, MediumEvent } from "../integrator/medium.js";
import { MediumStack } from "../integrator/medium-stack.js";
import type { Stages } from "./stages.js";

/** Whether the path or shadow ray with this record is in any medium, as the word by which a queue moves on. */
export function advanceIfInMedium({ scene, memory }: Stages, record: Int): Int {
  const isInside =
    scene.features.media?.fog === undefined ? memory.paths.read(record, MediumStack).first.ne(0) : bool(true);
  return isInside.toInt().mul(WORD);
}

export function defineMediumLoop(
  module: Module,
  stages: Stages,
  traceShadows: (workspace: Int) => void,
): ((workspace: Int, depth: Int) => void) | undefined {
  const { scene, memory } = stages;
  const { media } = scene;
  if (media === undefined) return undefined;
  const scatters = scene.features.media?.scatters === true;
  return module.define("crossMedia", ["int", "int"], (workspace, depth) => {
    const [live, inside] = [memory.queue(workspace, "live"), memory.queue(workspace, "inMedia")];
    inside.clear();
    inside.open((queue) =>
      forRange(live.start, live.end, WORD, (entry) => {
        const path = loadInt(entry);
        if (scatters) memory.paths.write(path, MediumEvent, { scatters: false });
        queue.push(path, advanceIfInMedium(stages, path));
      }),
    );
    stages.inChunks(workspace, inside, depth, (steps) => steps.run(crossMedia, media));
    if (scatters) traceShadows(workspace);
  });
}
