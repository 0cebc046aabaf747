/** The stages that send queued rays through the scene. */
import * as jit from "@rayfarm/jit";
import { type Bool, forRange, type Int, int, loadInt, WORD } from "@rayfarm/jit";
import { RAY_BYTES, rayState, rayWalk } from "../bvh/ray.js";
import type { TraversalFeatures } from "../bvh/features.js";
import { reserveTraversal, traverse } from "../bvh/traversal.js";
import { Instance, Part, PART_OFFSET, Triangle } from "../geometry/layout.js";
import { globals } from "../globals.js";
import { hash, Sampler } from "../sampler/sampler.js";
import type { Place } from "../shading/shadings.js";
import { shadowAt } from "./records.js";
import type { Stages } from "./stages.js";

/** A miss and a sphere have triangle 0, whose record is zeros. */
function partOffset(instance: Int | undefined, triangle: Int): Int {
  const within = loadInt(triangle, Triangle.offsets.part).and(PART_OFFSET);
  return instance === undefined ? within : within.add(loadInt(instance, Instance.offsets.firstPart));
}

/** Whether a ray stops at a surface that is partly opaque goes by a number of its own for each such surface. */
function cutoutTests({ surfaces }: Stages): TraversalFeatures["cutouts"] {
  const stops = (rays: Int, offset: Int, place: Place, face: (part: Int) => Int): Bool => {
    const { seed, sample, tag } = rayState(rays).read("seed", "sample", "tag");
    const part = offset.add(globals().get("parts"));
    const key = hash(offset.add(tag.shl(24))).add(face(part));
    return surfaces.stops(part, place, new Sampler(seed, sample).numberFor(key));
  };
  return {
    onTriangles: (ray, instance, triangle, u, v) =>
      stops(ray, partOffset(instance, triangle), { triangle, u, v }, (part) =>
        triangle.sub(Part.at(part).get("firstTriangle")),
      ),
    onSpheres: (rays, instances, onSphere, side) =>
      stops(rays, partOffset(instances, int(0)), { onSphere }, () => int(side)),
  };
}

export interface Intersectors {
  /** Moves each live path to the queue of the shading that its ray meets. */
  findHits: (workspace: Int) => void;
  /** Adds the light of each queued shadow ray that nothing blocks. */
  traceShadows: (workspace: Int) => void;
}

export function intersectors(stages: Stages): Intersectors {
  const { plan, module } = stages;
  const memory = reserveTraversal(stages.layout);
  const features: TraversalFeatures = {
    meshInstances: plan.meshInstances,
    spheres: plan.shadings.some(({ format }) => format === undefined),
    motion: plan.motion,
    cutouts: stages.cutsOut ? cutoutTests(stages) : undefined,
  };
  const walk = (workspace: Int, kind: "live" | "shadows", each: (ray: Int) => void): void => {
    const queue = stages.queue(workspace, kind);
    const { start, end } = queue;
    traverse(workspace, memory, features, kind === "shadows", {
      start,
      end,
      ...globals().read("roots", "rootCount", "stackSize", "world"),
    });
    forRange(start, end, WORD, (entry) => each(loadInt(entry)));
    queue.clear();
  };

  const findHits = module.define("findHits", ["int"], (workspace) => {
    forRange(0, plan.shadings.length + 1, 1, (shading) => stages.sorted(workspace, shading).clear());
    walk(workspace, "live", (path) => {
      const [triangle, hitInstance] = [rayWalk(path).get("triangle"), rayState(path).get("hitInstance")];
      const part = partOffset(stages.instanced ? hitInstance : undefined, triangle).add(globals().get("parts"));
      rayState(path).write({ part });
      stages.sorted(workspace, Part.at(part).get("shading")).push(path);
    });
  });

  const traceShadows = module.define("traceShadows", ["int"], (workspace) => {
    if (stages.lightGroups.length === 0 && !stages.catchesShadows) return;
    walk(workspace, "shadows", (ray) => {
      const clear = rayWalk(ray).get("triangle").spread().eq(0);
      const light = jit
        .loadInts(ray, RAY_BYTES)
        .and(jit.intLanes(-1, -1, -1, 0))
        .asFloat();
      const target = shadowAt(ray).get("target");
      jit.store(target, jit.loadFloats(target).add(clear.select(light, 0)));
    });
  });
  return { findHits, traceShadows };
}
