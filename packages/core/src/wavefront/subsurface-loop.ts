/** Takes the paths that have gone beneath a surface through their walks, and shades them where they come out. */
import { type Int, int, type Module, repeatWhile, when, WORD } from "@rayfarm/jit";
import { rayState } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { PartFlag } from "../geometry/part-flags.js";
import { emergingVariants } from "../integrator/emergence.js";
import { onEmerge } from "../integrator/path.js";
import type { Steps } from "../integrator/state.js";
import { continueWalk, endWalk, WalkObject } from "../integrator/subsurface.js";
import type { Intersectors } from "./intersect.js";
import type { Stages } from "./stages.js";

export function defineSubsurfaceLoop(
  module: Module,
  stages: Stages,
  traversal: Intersectors,
  traceShadows: (workspace: Int) => void,
): ((workspace: Int, depth: Int) => void) | undefined {
  const { scene, memory } = stages;
  if (!scene.hasParts(PartFlag.subsurface)) return undefined;
  const handlers = emergingVariants(scene.features.variants).map(
    (variant, index) => [index + 1, (steps: Steps): void => onEmerge(steps, variant)] as const,
  );
  const emerge = stages.defineHandlers("emerge", new Map(handlers));

  /** Whether the ray has hit the object that it is in, as the word by which a queue moves on. */
  const advanceIfOut = (ray: Int): Int => {
    const { variant, objectId } = Part.at(traversal.notePart(ray)).read("variant", "objectId");
    const own = memory.paths.read(ray, WalkObject);
    const isOwnInstance = !scene.instanced || rayState(ray).get("hitInstance").eq(own.instance);
    return variant.ne(0).and(objectId.eq(own.objectId)).and(isOwnInstance).toInt().mul(WORD);
  };

  return module.define("walkBeneath", ["int", "int"], (workspace, depth) => {
    const [walking, emerging] = [memory.queue(workspace, "walking"), memory.queue(workspace, "emerging")];
    emerging.clear();
    repeatWhile(
      () => walking.hasAny(),
      () => {
        traversal.findHits(workspace, walking.address, int(0));
        walking.open((inside) =>
          emerging.open((out) =>
            inside.drain((ray) => {
              const advance = advanceIfOut(ray);
              out.push(ray, advance);
              inside.push(ray, advance.xor(WORD));
            }),
          ),
        );
        // The step fills the queue again, behind the entries that it has read.
        const steps = stages.stepsOver(workspace, walking.start, walking.end, depth);
        walking.clear();
        steps.run(continueWalk);
      },
    );
    when(emerging.hasAny(), () => {
      stages.stepsOver(workspace, emerging.start, emerging.end, depth).run(endWalk);
      traversal.sortHits(workspace, emerging);
      emerge(workspace, depth);
      traceShadows(workspace);
    });
  });
}
