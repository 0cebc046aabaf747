/** The stages that send queued rays through the scene. */
import * as jit from "@rayfarm/jit";
import { type Bool, forRange, type Int, int, loadInt, type Module, WORD } from "@rayfarm/jit";
import { rayState, rayWalk } from "../bvh/ray.js";
import type { TraversalFeatures } from "../bvh/features.js";
import { reserveTraversal, traverse } from "../bvh/traversal.js";
import { Instance, Part, PART_OFFSET, Triangle } from "../geometry/layout.js";
import { globals } from "../globals.js";
import { hash, Sampler } from "../sampler/sampler.js";
import type { StagedScene } from "../integrator/scene.js";
import type { Place } from "../shapes/shape.js";
import type { BatchMemory } from "./batch-memory.js";
import { ShadowLight } from "./path-group.js";

/** A miss and a sphere have triangle 0, whose record is zeros. */
function partOffset(instance: Int | undefined, triangle: Int): Int {
  const within = loadInt(triangle, Triangle.offsets.part).and(PART_OFFSET);
  return instance === undefined ? within : within.add(loadInt(instance, Instance.offsets.firstPart));
}

/** Stochastic transparency: whether a ray stops at a surface that is partly opaque goes by a number of its own for each such surface. */
function cutoutTests({ surfaces }: StagedScene): TraversalFeatures["cutouts"] {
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
  /** Moves each live path to the queue of the shader variant that its ray meets. */
  findHits: (workspace: Int) => void;
  /** Adds the light of each queued shadow ray that nothing blocks. */
  traceShadows: (workspace: Int) => void;
}

export function intersectors(module: Module, scene: StagedScene, memory: BatchMemory): Intersectors {
  const { variants, meshInstances, motion } = scene.features;
  const stacks = reserveTraversal(memory.layout);
  const features: TraversalFeatures = {
    meshInstances,
    spheres: variants.some(({ shape }) => shape.type === "sphere"),
    motion,
    cutouts: scene.hasCutouts ? cutoutTests(scene) : undefined,
  };
  const walk = (workspace: Int, kind: "live" | "shadows", each: (ray: Int) => void): void => {
    const queue = memory.queue(workspace, kind);
    const { start, end } = queue;
    traverse(workspace, stacks, features, kind === "shadows", {
      start,
      end,
      ...globals().read("roots", "rootCount", "stackSize", "world"),
    });
    forRange(start, end, WORD, (entry) => each(loadInt(entry)));
    queue.clear();
  };

  const findHits = module.define("findHits", ["int"], (workspace) => {
    forRange(0, variants.length + 1, 1, (variant) => memory.sorted(workspace, variant).clear());
    walk(workspace, "live", (path) => {
      const [triangle, hitInstance] = [rayWalk(path).get("triangle"), rayState(path).get("hitInstance")];
      const part = partOffset(scene.instanced ? hitInstance : undefined, triangle).add(globals().get("parts"));
      rayState(path).write({ part });
      memory.sorted(workspace, Part.at(part).get("variant")).push(path);
    });
  });

  const traceShadows = module.define("traceShadows", ["int"], (workspace) => {
    if (memory.shadowRays === 0) return;
    const { offset } = memory.paths.placeOf(ShadowLight);
    walk(workspace, "shadows", (ray) => {
      const clear = rayWalk(ray).get("triangle").spread().eq(0);
      const light = jit
        .loadInts(ray, offset)
        .and(jit.intLanes(-1, -1, -1, 0))
        .asFloat();
      const { target } = memory.paths.read(ray, ShadowLight);
      jit.store(target, jit.loadFloats(target).add(clear.select(light, 0)));
    });
  });
  return { findHits, traceShadows };
}
