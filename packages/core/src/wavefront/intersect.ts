/** The stages that send queued rays through the scene. */
import { type Bool, forRange, type Int, int, loadInt, type Module, WORD } from "@rayfarm/jit";
import { rayState, rayWalk } from "../bvh/ray.js";
import type { TraversalFeatures } from "../bvh/features.js";
import { reserveTraversal, traverse } from "../bvh/traversal.js";
import { Knot } from "../geometry/curve-layout.js";
import { Instance, Part, PART_OFFSET, Triangle } from "../geometry/layout.js";
import { flagsOf, PartFlag, PASSES_SHADOWS } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import { StoredQueue } from "../runtime/queue.js";
import { hash, Sampler } from "../sampler/sampler.js";
import type { StagedScene } from "../integrator/scene.js";
import type { Place } from "../shapes/shape.js";
import type { BatchMemory } from "./batch-memory.js";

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
    onCurves: (ray, instance, knot, u) =>
      stops(ray, partOffset(instance, knot), { instance, knot, u }, () => Knot.at(knot).get("strand")),
    onSpheres: (rays, instances, onSphere, side) =>
      stops(rays, partOffset(instances, int(0)), { onSphere }, () => int(side)),
  };
}

export interface Intersectors {
  /** For the rays in the queue at this address. `fromCamera` is 1 or 0. */
  findHits(workspace: Int, queue: Int, fromCamera: Int): void;
  /** Looks up the `Part` that a ray has hit, and notes it in its record. */
  notePart(ray: Int): Int;
  /** Empties that queue into those of the shader variants, or into the one that `redirect` gives for a ray. */
  sortHits(workspace: Int, queue: StoredQueue, redirect?: (ray: Int, variant: Int) => Int): void;
  /** Empties the queue of shadow rays. Where parts may let them pass, `blocker` gives a ray's `Part`, or that of a miss. */
  findBlockers(workspace: Int, each: (ray: Int, blocker: () => Int) => void): void;
}

export function intersectors(module: Module, scene: StagedScene, memory: BatchMemory): Intersectors {
  const { variants, meshInstances, motion } = scene.features;
  const stacks = reserveTraversal(memory.layout);
  const [ribbon, round, spheres] = ["ribbon", "round", "spheres"].map((form) =>
    variants.some(({ shape }) => shape.form === form),
  );
  const common: TraversalFeatures = {
    meshInstances,
    spheres: variants.some(({ shape }) => shape.type === "sphere"),
    curves: ribbon || round || spheres ? { ribbon, round, spheres } : undefined,
    motion,
    deforms: variants.some(({ shape }) => shape.deforms === true),
    cutouts: scene.hasCutouts ? cutoutTests(scene) : undefined,
    reportsBlocker: scene.hasParts(PASSES_SHADOWS),
  };
  const walk = (workspace: Int, { start, end }: StoredQueue, features: TraversalFeatures, anyHit: boolean): void =>
    traverse(workspace, stacks, features, anyHit, {
      start,
      end,
      ...globals().read("roots", "rootCount", "stackSize", "world"),
    });
  const drain = (queue: StoredQueue, each: (ray: Int) => void): void => {
    forRange(queue.start, queue.end, WORD, (entry) => each(loadInt(entry)));
    queue.clear();
  };
  const partOf = (instance: Int, triangle: Int): Int =>
    partOffset(scene.instanced ? instance : undefined, triangle).add(globals().get("parts"));
  const isSingleSided = (instance: Int, triangles: Int): Bool =>
    flagsOf(partOf(instance, triangles), PartFlag.singleSided)(PartFlag.singleSided);
  const notePart = (ray: Int): Int => {
    const part = partOf(rayState(ray).get("hitInstance"), rayWalk(ray).get("triangle"));
    rayState(ray).write({ part });
    return part;
  };

  return {
    notePart,
    findHits: module.define("findHits", ["int", "int", "int"], (workspace, queue, fromCamera) => {
      const culling = scene.hasParts(PartFlag.singleSided) ? { applies: fromCamera.ne(0), isSingleSided } : undefined;
      walk(workspace, new StoredQueue(queue), { ...common, culling }, false);
    }),
    sortHits(workspace, queue, redirect) {
      forRange(0, variants.length + 2, 1, (variant) => memory.sorted(workspace, variant).clear());
      drain(queue, (ray) => {
        const variant = Part.at(notePart(ray)).get("variant");
        memory.sorted(workspace, redirect?.(ray, variant) ?? variant).push(ray);
      });
    },
    findBlockers(workspace, each) {
      const rays = memory.queue(workspace, "shadows");
      walk(workspace, rays, common, true);
      drain(rays, (ray) =>
        each(ray, () => {
          const found = rayWalk(ray).get("triangle");
          const instance = found.eq(0).select(globals().get("world"), rayState(ray).get("hitInstance"));
          return partOf(instance, found.and(~1));
        }),
      );
    },
  };
}
