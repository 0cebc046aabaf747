/**
 * Walks many rays through the trees at once.
 *
 * One ray's walk is a chain of loads and of branches that no processor can predict. So each ray keeps its own stack,
 * and waits in a queue for the kind of thing on top of it. A pass over a queue takes one step for each ray, with no
 * branch; the steps do not depend on each other, so the processor overlaps them, cache misses included.
 * A step is itself cut into short passes (test, sort, queue again), since a processor looks only so far ahead.
 */
import * as jit from "@rayfarm/jit";
import { type Int, int, loadInt, loadInts, ROW, store, when, WORD } from "@rayfarm/jit";
import { Knot, KnotFlag } from "../geometry/curve-layout.js";
import { type Group, Queue, queueBytes } from "../runtime/queue.js";
import type { WorkspaceLayout } from "../runtime/workspace.js";
import { testCapsules, testSegment } from "./curve-test.js";
import type { CurveForms, TraversalFeatures } from "./features.js";
import { enterInstances } from "./instance-test.js";
import {
  Capsules,
  CurveLink,
  Leaf,
  LINK_ADDRESS,
  LINK_KIND,
  LINK_LOCAL,
  LinkKind,
  MAX_WAITING,
  Node,
} from "./layout.js";
import { type RowReader, rowsAt } from "./moving-tree.js";
import { inOrder, packHits, sortKeys, testBoxes } from "./node-test.js";
import { LOCAL_SPACE_OFFSET, RAY_BYTES, rayState, RayWalk, rayWalk, WALK_OFFSET } from "./ray.js";
import { testTriangles } from "./triangle-test.js";

/** As many as keep their records and the tops of their stacks in the first-level cache. */
const RAYS_IN_FLIGHT = 64;

/** Below a stack lies a row that culling may read; above it, room for the roots and for a node's whole row. */
export const stackBytes = (waiting: number): number => (waiting + 3 * jit.LANES) * WORD;

/** The distance to each link's box lies this far after the link. The odd size spreads the two over the cache. */
const DISTANCES = RAYS_IN_FLIGHT * stackBytes(2 * MAX_WAITING) + 1088;

/** A word about a ray's node lies this far after its entry in the queue: the boxes missed, or the stack's rise. */
const FINDINGS = queueBytes(RAYS_IN_FLIGHT);

/** Distances are copied and compared as words. */
const REACH = WALK_OFFSET + RayWalk.offsets.reach;
const DISTANCE = WALK_OFFSET + RayWalk.offsets.distance;

/** What one pass over a queue leaves for the next, for each ray. */
const Step = jit.struct({ keys: "ints", links: "ints" });

const KINDS = { ...LinkKind, ...CurveLink };
type Kind = keyof typeof KINDS;

export interface TraversalInput {
  /** A queue of rays that have been started. */
  start: Int;
  end: Int;
  /** 0, then up to three roots. The last is walked first. */
  roots: Int;
  rootCount: Int;
  stackSize: Int;
  /** The instance that stands for the world's own space. */
  world: Int;
}

export interface TraversalMemory {
  stacks: number;
  steps: number;
  /** A ray's record that takes the writes for rays that hit nothing. */
  spare: number;
  queues: Record<Kind, number>;
}

export function reserveTraversal(layout: WorkspaceLayout): TraversalMemory {
  const queue = (): number => layout.reserve(queueBytes(RAYS_IN_FLIGHT));
  return {
    stacks: layout.reserve(2 * DISTANCES),
    steps: layout.reserve((RAYS_IN_FLIGHT + jit.LANES) * Step.size),
    spare: layout.reserve(RAY_BYTES),
    queues: {
      node: layout.reserve(2 * FINDINGS),
      triangles: queue(),
      cutouts: queue(),
      instance: queue(),
      capsules: layout.reserve(2 * FINDINGS),
      segment: layout.reserve(2 * FINDINGS),
    },
  };
}

/** Finds each ray's nearest hit or, for `anyHit`, only whether it has one. */
export function traverse(
  workspace: Int,
  memory: TraversalMemory,
  features: TraversalFeatures,
  anyHit: boolean,
  input: TraversalInput,
): void {
  const walk = new Walk(workspace, memory, features, anyHit, input.world);
  rayWalk(workspace.add(memory.spare)).write({ stackTop: workspace.add(memory.stacks + DISTANCES - 2 * ROW) });
  jit.forRange(input.start, input.end, RAYS_IN_FLIGHT * WORD, (first) => {
    const stack = jit.uniformVariable(workspace.add(memory.stacks + jit.ROW));
    jit.forRange(first, first.add(input.end.sub(first).min(RAYS_IN_FLIGHT * WORD)), WORD, (entry) => {
      store(stack.get(), input.roots);
      if (!anyHit) store(stack.get(), int(0).spread(), DISTANCES);
      const ray = loadInt(entry);
      rayWalk(ray).write({ triangle: 0 });
      store(ray, loadInt(ray, REACH), DISTANCE);
      walk.moveOn(ray, stack.get().add(input.rootCount.mul(WORD)));
      stack.update((address) => address.add(input.stackSize));
    });
    walk.finish();
  });
}

class Walk {
  readonly #queues = new Map<Kind, Queue>();

  constructor(
    readonly workspace: Int,
    readonly memory: TraversalMemory,
    readonly features: TraversalFeatures,
    readonly anyHit: boolean,
    readonly world: Int,
  ) {
    const used = {
      instance: features.meshInstances || features.spheres,
      node: true,
      triangles: true,
      cutouts: features.cutouts !== undefined,
      capsules: features.curves !== undefined,
      segment: features.curves !== undefined,
    };
    for (const kind of Object.keys(used) as (keyof typeof used)[]) {
      if (used[kind]) this.#queues.set(kind, new Queue(workspace.add(memory.queues[kind])));
    }
  }

  finish(): void {
    jit.repeatWhile(
      () => [...this.#queues.values()].reduce((any, queue) => any.or(queue.hasAny()), jit.bool(false)),
      () => {
        for (const [kind, queue] of this.#queues) {
          if (kind === "instance") queue.drainGroups((rays) => this.#visitInstances(rays));
          else if (kind === "node") when(queue.hasAny(), () => this.#visitNodes(queue, Node, testBoxes));
          else if (kind === "capsules") when(this.#isDue(queue), () => this.#visitNodes(queue, Capsules, testCapsules));
          else if (kind === "segment") when(this.#isDue(queue), () => this.#visitSegments(queue));
          else when(queue.hasAny(), () => this.#visitLeaves(queue, kind === "cutouts"));
        }
      },
    );
  }

  /** A short queue waits to grow while there are more rays at nodes, so that more of its cache misses overlap. */
  #isDue({ start, end }: Queue): jit.Bool {
    const nodes = this.#queues.get("node") as Queue;
    const least = nodes.end.sub(nodes.start).clamp(WORD, (RAYS_IN_FLIGHT / 4) * WORD);
    return end.sub(start).ge(least);
  }

  /** Queues the ray for the link at `top`, unless `keep` is 0 rather than all bits. */
  moveOn(ray: Int, top: Int, keep: Int = int(-1)): void {
    const next = loadInt(top);
    rayWalk(ray).write({ link: next, stackTop: top });
    const link = next.and(keep);
    const single = this.features.curves && int(1).shl(link.and(LINK_KIND));
    for (const [kind, queue] of this.#queues) {
      const shift = (single ? KINDS[kind] : Math.log2(KINDS[kind])) - Math.log2(WORD);
      queue.push(ray, (shift < 0 ? link.shl(-shift) : (single ?? link).shr(shift)).and(WORD));
    }
  }

  #linkOf(ray: Int): { target: Int; space: Int; instance: Int } {
    const link = rayWalk(ray).get("link");
    const local = this.features.meshInstances ? link.and(LINK_LOCAL) : int(0);
    const instance = local.eq(0).select(this.world, rayState(ray).get("instance"));
    return { target: link.and(LINK_ADDRESS), space: ray.add(local.mul(LOCAL_SPACE_OFFSET)), instance };
  }

  /** Reads the node or leaf that the ray is at, as it is at the ray's time. Absent if no mesh deforms. */
  #rowsOf(ray: Int, size: number): RowReader | undefined {
    if (this.features.deforms !== true) return undefined;
    const { target, instance } = this.#linkOf(ray);
    return rowsAt(target, size, instance, rayState(ray).get("time"));
  }

  /** Goes through a queue's entries, `count` at a time, with the `Step` of each. */
  #pass(start: Int, end: Int, count: number, each: (entry: Int, step: Int) => void): void {
    const step = jit.uniformVariable(this.workspace.add(this.memory.steps));
    jit.forRange(start, end, count * WORD, (entry) => {
      each(entry, step.get());
      step.update((address) => address.add(count * Step.size));
    });
  }

  /**
   * WebAssembly has no prefetch, so this loads two cache lines at each ray's link. The loop is short enough for many
   * misses to overlap. It pays among strands, whose rays scatter over a tree that is far larger than the cache.
   */
  #fetch({ start, end }: Queue, first = 0, second = Node.size / 2): void {
    jit.forRange(start, end, WORD, (entry) => {
      const { target } = this.#linkOf(loadInt(entry));
      store(entry, loadInt(target.add(first)).or(loadInt(target, second)), FINDINGS);
    });
  }

  #visitNodes(queue: Queue, { offsets }: { offsets: { links: number } }, test: typeof testBoxes): void {
    const { start, end } = queue;
    if (this.features.curves !== undefined) this.#fetch(queue);
    this.#pass(start, end, 1, (entry, step) => {
      const ray = loadInt(entry);
      const { target, space } = this.#linkOf(ray);
      const { keys, missed } = test(target, space, rayWalk(ray).get("reach"), this.#rowsOf(ray, Node.size));
      if (this.anyHit) store(entry, jit.maskBytes(missed), FINDINGS);
      else Step.at(step).write({ keys, links: loadInts(target, offsets.links) });
    });
    if (this.anyHit) {
      return queue.drain((ray, entry) => {
        const top = rayWalk(ray).get("stackTop");
        const { links, rise } = packHits(loadInt(entry, FINDINGS), loadInts(this.#linkOf(ray).target, offsets.links));
        store(top, links);
        this.moveOn(ray, top.add(rise));
      });
    }

    // The last group is filled up with the spare ray, whose stack is never read.
    store(end, this.workspace.add(this.memory.spare).spread());
    this.#pass(start, end, jit.LANES, (entry, step) => {
      const steps = jit.eachLane((index) => Step.at(step, index * Step.size).read());
      const { sorted, rise } = sortKeys(steps.map(({ keys }) => keys));
      jit.eachLane((index) => {
        const top = rayWalk(loadInt(entry, index * WORD)).get("stackTop");
        store(top, inOrder(steps[index].links, sorted[index]));
        store(top, sorted[index], DISTANCES);
      });
      store(entry, rise, FINDINGS);
    });
    queue.drain((ray, entry) => this.moveOn(ray, rayWalk(ray).get("stackTop").add(loadInt(entry, FINDINGS))));
  }

  #visitLeaves(queue: Queue, cutouts: boolean): void {
    jit.forRange(queue.start, queue.end, WORD, (entry) => {
      const ray = loadInt(entry);
      const { target, space, instance } = this.#linkOf(ray);
      const {
        keys: all,
        behind,
        triangles,
        u,
        v,
      } = testTriangles(target, space, !this.anyHit, this.#rowsOf(ray, Leaf.size));
      const reach = rayWalk(ray).get("reach");
      let keys = all;
      const stops = cutouts ? this.features.cutouts : undefined;
      if (stops !== undefined) {
        const stopped = jit.computeWhere(
          all.below(reach),
          () => stops.onTriangles(ray, instance, triangles, u, v),
          jit.bool(false),
        );
        keys = all.or(jit.maskBits(stopped.not()));
      }
      if (this.anyHit) return this.#noteBlocker(ray, keys.below(reach), triangles, instance);
      const { culling } = this.features;
      if (culling !== undefined) {
        const isBack = keys.below(reach).and(behind.ne(0));
        const culled = jit.variable(jit.bool(false));
        when(culling.applies, () => when(isBack, () => culled.set(culling.isSingleSided(instance, triangles))));
        keys = keys.or(jit.maskBits(culled.get()));
      }
      const nearest = jit.reduceLanes(jit.mergeBits(int(3), jit.intLanes(0, 1, 2, 3), keys), jit.unsignedMin);
      rayWalk(ray).write({ reach: jit.unsignedMin(nearest, reach) });
    });

    this.#leave(queue, (leaf, key) => loadInt(leaf.add(key.and(3).mul(WORD)), Leaf.offsets.triangles));
  }

  #visitSegments(queue: Queue): void {
    const { curves, cutouts } = this.features;
    this.#fetch(queue, -Knot.size, 2 * Knot.size);
    jit.forRange(queue.start, queue.end, WORD, (entry) => {
      const ray = loadInt(entry);
      const [{ target: knot }, instance] = [this.#linkOf(ray), rayState(ray).get("instance")];
      const reach = rayWalk(ray).get("reach");
      const nearest = jit.variable(reach);
      testSegment(knot, ray.add(LOCAL_SPACE_OFFSET), curves as CurveForms, (keys, u) => {
        const mayPass = keys
          .below(reach)
          .and(Knot.at(knot).get("part").ne(0))
          .and(cutouts !== undefined);
        const stops = (): jit.Bool => cutouts?.onCurves(ray, instance, knot.spread(), u) ?? jit.bool(true);
        const passes = jit.computeWhere(mayPass, stops, jit.bool(true)).not();
        nearest.update((old) => jit.unsignedMin(passes.select(old, keys), old));
      });
      if (this.anyHit) this.#noteBlocker(ray, nearest.get().below(reach), knot.spread(), instance);
      else rayWalk(ray).write({ reach: jit.reduceLanes(nearest.get(), jit.unsignedMin) });
    });

    const successor = (ray: Int): jit.Bool => {
      const { link, stackTop } = rayWalk(ray).read();
      store(stackTop, link.add(Knot.size));
      return Knot.at(link.and(LINK_ADDRESS)).get("flags").and(KnotFlag.continues).ne(0);
    };
    this.#leave(queue, (knot) => knot, successor);
  }

  /** Records what was hit, and goes on. `successor` may put a link in the place of the one that was tested. */
  #leave(queue: Queue, primitiveOf: (target: Int, key: Int) => Int, successor?: (ray: Int) => jit.Bool): void {
    queue.drain((ray) => {
      const { stackTop, triangle, reach } = rayWalk(ray).read();
      const stays = successor?.(ray) ?? jit.bool(false);
      if (this.anyHit) {
        const blocked = this.features.reportsBlocker === true ? triangle.and(1) : triangle;
        return this.moveOn(ray, stays.select(stackTop, stackTop.sub(WORD)), blocked.sub(1));
      }
      const { target, instance } = this.#linkOf(ray);
      const key = loadInt(ray, REACH);
      const keeper = key.eq(loadInt(ray, DISTANCE)).select(this.workspace.add(this.memory.spare), ray);
      store(keeper, key, DISTANCE);
      rayWalk(keeper).write({ triangle: primitiveOf(target, key) });
      if (this.#queues.has("instance")) rayState(keeper).write({ hitInstance: instance });
      // Drops up to four waiting links whose boxes now lie behind the hit. The stack's bottom has distance 0.
      const within = loadInts(stackTop, DISTANCES - ROW).le(reach);
      this.moveOn(ray, stays.select(stackTop, stackTop.sub(WORD).sub(jit.maskBytes(within).leadingZeros().shr(1))));
    });
  }

  #noteBlocker(ray: Int, hits: jit.Bool, triangles: Int, instance: Int): void {
    if (this.features.reportsBlocker !== true) return rayWalk(ray).write({ triangle: hits.any().toInt() });
    const blocker = jit.reduceLanes(triangles.or(jit.maskBits(hits.not())), jit.unsignedMin);
    rayWalk(ray).write({ triangle: jit.lane(blocker, 0).add(1) });
    if (this.#queues.has("instance")) rayState(ray).write({ hitInstance: instance });
  }

  /** A mesh's root takes the place of its instance on the stack. */
  #visitInstances({ addresses: rays, valid }: Group): void {
    const { root, stackTop, blocked } = enterInstances(rays, this.features, this.anyHit);
    const tops = root.ne(0).select(stackTop, stackTop.sub(WORD));
    const keep = jit.maskBits(valid.and(blocked.not()));
    jit.eachLane((index) => {
      store(jit.lane(stackTop, index), jit.lane(root, index));
      this.moveOn(jit.lane(rays, index), jit.lane(tops, index), jit.lane(keep, index));
    });
  }
}
