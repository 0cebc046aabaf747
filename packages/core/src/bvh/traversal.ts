/**
 * Walks many rays through the trees at once.
 *
 * One ray's walk is a chain of loads and of branches that no processor can predict. So each ray keeps its own stack,
 * and waits in a queue for the kind of thing on top of it. A pass over a queue takes one step for each ray, with no
 * branch; the steps do not depend on each other, so the processor overlaps them, cache misses included.
 */
import * as jit from "@rayfarm/jit";
import { type Bool, broadcast, type Float, type Int, int, loadInt, loadInts, store, when, WORD } from "@rayfarm/jit";
import { toLocalAt } from "../geometry/affine.js";
import { Instance } from "../geometry/layout.js";
import { type Group, Queue, queueBytes } from "../runtime/queue.js";
import type { WorkspaceLayout } from "../runtime/workspace.js";
import { LINK_ADDRESS, LINK_LOCAL, LinkKind, MAX_WAITING } from "./layout.js";
import { bytesOfHits, sortHits, testBoxes } from "./node-test.js";
import { LOCAL_SPACE_OFFSET, RaySpace, RayState, rayState, STATE_OFFSET, writeSpace } from "./ray.js";
import { sphereDistances } from "./sphere-test.js";
import { nearestHit, testTriangles } from "./triangle-test.js";

/** As many as keep their records and the tops of their stacks in the first-level cache. */
const RAYS_IN_FLIGHT = Number(process.env.FLIGHT ?? 128);

/** Below a stack lies a row that culling may read; above it, room for the roots and for a node's whole row. */
export const stackBytes = (waiting: number): number => (waiting + 3 * jit.LANES) * WORD;

/** The distance to each link's box lies this far after the link. The odd size spreads the two over the cache. */
const DISTANCES = RAYS_IN_FLIGHT * stackBytes(2 * MAX_WAITING) + 1088;

const HIT_ROW = STATE_OFFSET + RayState.offsets.u;

/** What the scene has, so that the walk leaves out the rest. */
export interface TraversalFeatures {
  meshInstances: boolean;
  spheres: boolean;
  motion: boolean;
  /** Whether rays stop at these hits, where some surfaces are not opaque. A sphere's `point` is in its own space. */
  cutouts?: {
    onTriangles(ray: Int, instance: Int, triangles: Int, u: Float, v: Float): Bool;
    onSpheres(rays: Int, instances: Int, point: jit.Vec3, side: number): Bool;
  };
}

export interface TraversalInput {
  /** A queue of rays that have been started. */
  start: Int;
  end: Int;
  /** 0, then up to three roots. The last is walked first. */
  roots: Int;
  rootCount: Int;
  stackSize: Int;
}

export interface TraversalMemory {
  stacks: number;
  queues: Record<keyof typeof LinkKind, number>;
}

export function reserveTraversal(layout: WorkspaceLayout): TraversalMemory {
  const queue = (): number => layout.reserve(queueBytes(RAYS_IN_FLIGHT));
  return {
    stacks: layout.reserve(2 * DISTANCES),
    queues: { node: queue(), triangles: queue(), cutouts: queue(), instance: queue() },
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
  const walk = new Walk(workspace, memory, features, anyHit);
  jit.forRange(input.start, input.end, RAYS_IN_FLIGHT * WORD, (first) => {
    const stack = jit.uniformVariable(workspace.add(memory.stacks + jit.ROW));
    jit.forRange(first, first.add(input.end.sub(first).min(RAYS_IN_FLIGHT * WORD)), WORD, (entry) => {
      store(stack.get(), input.roots);
      if (!anyHit) store(stack.get(), int(0).spread(), DISTANCES);
      walk.moveOn(loadInt(entry), stack.get().add(input.rootCount.mul(WORD)));
      stack.update((address) => address.add(input.stackSize));
    });
    walk.finish();
  });
}

class Walk {
  readonly #queues = new Map<keyof typeof LinkKind, Queue>();

  constructor(
    workspace: Int,
    memory: TraversalMemory,
    readonly features: TraversalFeatures,
    readonly anyHit: boolean,
  ) {
    const used = {
      instance: features.meshInstances || features.spheres,
      node: true,
      triangles: true,
      cutouts: features.cutouts !== undefined,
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
          if (kind === "instance") queue.drainGroups((rays) => this.#enterInstances(rays));
          else if (kind === "node") queue.drain((ray) => this.#visitNode(ray));
          else queue.drain((ray) => this.#visitLeaf(ray, kind === "cutouts"));
        }
      },
    );
  }

  /** Queues the ray for the link at `top`, unless `keep` is 0 rather than all bits. */
  moveOn(ray: Int, top: Int, keep: Int = int(-1)): void {
    rayState(ray).write({ stackTop: top });
    const link = loadInt(top).and(keep);
    for (const [kind, queue] of this.#queues) {
      const shift = Math.log2(LinkKind[kind] / WORD);
      queue.push(ray, (shift < 0 ? link.shl(-shift) : link.shr(shift)).and(WORD));
    }
  }

  #take(ray: Int): { top: Int; target: Int; space: Int; hitRow: Int } {
    const top = rayState(ray).get("stackTop");
    const link = loadInt(top);
    const local = link.and(LINK_LOCAL).shl(Math.log2(LOCAL_SPACE_OFFSET));
    const space = this.features.meshInstances ? ray.add(local) : ray;
    return { top, target: link.and(LINK_ADDRESS), space, hitRow: loadInts(ray, HIT_ROW) };
  }

  #visitNode(ray: Int): void {
    const { top, target, space, hitRow } = this.#take(ray);
    const boxes = testBoxes(target, space, broadcast(hitRow, 3));
    const { links, near } = sortHits(boxes);
    store(top, links);
    if (!this.anyHit) store(top, near, DISTANCES);
    this.moveOn(ray, top.add(bytesOfHits(boxes.hit)).sub(WORD));
  }

  #visitLeaf(ray: Int, cutouts: boolean): void {
    const { top, target, space, hitRow } = this.#take(ray);
    const hits = testTriangles(target, space, broadcast(hitRow, 3).asFloat());
    const instance = RaySpace.at(space).get("instance");
    const stops = cutouts ? this.features.cutouts : undefined;
    if (stops !== undefined) {
      const { hit, triangles, u, v } = hits;
      hits.hit = jit.computeWhere(hit, () => stops.onTriangles(ray, instance, triangles, u, v), jit.bool(false));
    }
    if (this.anyHit) {
      const blocked = hits.hit.any().toInt();
      rayState(ray).write({ triangle: blocked });
      return this.moveOn(ray, top.sub(WORD), blocked.sub(1));
    }

    const { found, row } = nearestHit(hits);
    const newRow = found.select(row, hitRow);
    store(ray, newRow, HIT_ROW);
    if (this.#queues.has("instance")) {
      const old = rayState(ray).get("hitInstance");
      rayState(ray).write({ hitInstance: old.xor(old.xor(instance).and(jit.lane(jit.maskBits(found), 0))) });
    }
    // Drops up to four waiting links whose boxes now lie behind the hit. The stack's bottom has distance 0.
    const within = loadInts(top, DISTANCES - jit.ROW)
      .and(~0xff)
      .le(broadcast(newRow, 3));
    this.moveOn(ray, top.sub(WORD).sub(jit.maskBytes(within).leadingZeros().shr(1)));
  }

  /** Four rays at a time. A mesh's root takes the place of its instance on the stack; a sphere is tested at once. */
  #enterInstances({ addresses: rays, valid }: Group): void {
    const { features } = this;
    const state = rayState(rays).read();
    const world = RaySpace.at(rays).read("origin", "skip");
    const instances = loadInt(state.stackTop).and(LINK_ADDRESS);
    const { root, visibleTo } = Instance.at(instances).read("root", "visibleTo");
    const toLocal = toLocalAt(instances, features.motion ? state.time : undefined);
    const [origin, direction] = [toLocal.point(world.origin), toLocal.direction(state.direction)];
    const visible = visibleTo.and(state.kind).ne(0);
    const startsOnIt = instances.eq(state.fromInstance);
    if (features.meshInstances) {
      writeSpace(rays, LOCAL_SPACE_OFFSET, origin, direction, instances, startsOnIt.select(world.skip, 0));
    }

    const going = jit.variable(valid);
    if (features.spheres) {
      const distance = jit.variable(state.distance);
      for (const [side, candidate] of sphereDistances(origin, direction, startsOnIt).entries()) {
        const hit = visible.and(root.eq(0)).and(candidate.gt(0)).and(candidate.lt(distance.get()));
        const point = origin.add(direction.mul(candidate));
        when(hit, () => {
          const stops = features.cutouts?.onSpheres(rays, instances, point, side) ?? jit.bool(true);
          distance.set(stops.select(candidate, distance.get()));
        });
      }
      const found = distance.get().lt(state.distance);
      const triangle = found.select(int(this.anyHit ? 1 : 0), state.triangle);
      rayState(rays).write({ u: state.u, v: state.v, triangle, distance: distance.get() });
      if (this.anyHit) going.set(valid.and(found.not()));
      else rayState(rays).write({ hitInstance: found.select(instances, state.hitInstance) });
    }

    const tops = visible.and(root.ne(0)).select(state.stackTop, state.stackTop.sub(WORD));
    const keep = jit.maskBits(going.get());
    jit.eachLane((index) => {
      store(jit.lane(state.stackTop, index), jit.lane(root, index));
      this.moveOn(jit.lane(rays, index), jit.lane(tops, index), jit.lane(keep, index));
    });
  }
}
