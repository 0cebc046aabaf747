import { type Bool, type Float, float, type Int, int, type Vec3 } from "@rayfarm/jit";
import { originOf, RayKind, rayState, rayWalk, reachOf, skippedBy, startRay, writeSpace } from "../bvh/ray.js";
import { globals } from "../globals.js";
import type { StagedScene } from "../integrator/scene.js";
import type {
  Intersection,
  NewValues,
  Path,
  Ray,
  SentShadow,
  State,
  StateFields,
  Values,
} from "../integrator/state.js";
import { pathState } from "../integrator/state.js";
import type { Group, Queue } from "../runtime/queue.js";
import type { BatchMemory } from "./batch-memory.js";
import { BRANCH_OFFSET } from "./records.js";

/** If nothing blocks the shadow ray, `light` is added at the address `target`. */
export const ShadowLight = pathState({ light: "vec3", target: "int" });

const shadowShares = new WeakMap<State, typeof ShadowLight>();

/** The same for a light layer, with its share of the light in place of that. */
export function shadowShareOf(layer: State): typeof ShadowLight {
  if (!shadowShares.has(layer)) shadowShares.set(layer, pathState(ShadowLight.fields));
  return shadowShares.get(layer) as typeof ShadowLight;
}

/** A path's rays: its own, and up to four shadow rays. */
const RAYS_PER_VERTEX = 5;

/** Where four paths lie, and where they go next. */
export interface GroupPlace extends Group {
  /** See `VertexRecords`. */
  vertices: Int;
  queues: Record<"live" | "shadows", Queue> & { walking?: Queue; branches?: Queue };
}

/** Four paths in the lanes of a vector, which the integrator takes for one. */
export class PathGroup implements Path {
  constructor(
    readonly scene: StagedScene,
    readonly memory: BatchMemory,
    readonly place: GroupPlace,
    readonly depth: Int,
  ) {}

  intersection(): Intersection {
    const { addresses } = this.place;
    const { direction, part, seed, sample, time, hitInstance } = rayState(addresses).read();
    return {
      ...rayWalk(addresses).read("triangle", "distance"),
      origin: originOf(addresses),
      direction,
      part,
      instance: this.scene.instanced ? hitInstance : globals().get("world"),
      seed,
      sample,
      time: this.scene.features.motion ? time : float(0),
    };
  }

  read<F extends StateFields>(state: State<F>): Values<F> {
    return state.lifetime === "path"
      ? this.memory.paths.read(this.place.addresses, state)
      : this.memory.vertices.read(this.place.vertices, state);
  }

  write<F extends StateFields>(state: State<F>, values: NewValues<F>): void {
    if (state.lifetime === "path") this.memory.paths.write(this.place.addresses, state, values);
    else this.memory.vertices.write(this.place.vertices, state, values);
  }

  readCandidate<F extends StateFields>(state: State<F>, index: Int): Values<F> {
    return this.memory.vertices.read(this.place.vertices, state, index);
  }

  writeCandidate<F extends StateFields>(state: State<F>, index: Int, values: NewValues<F>): void {
    this.memory.vertices.write(this.place.vertices, state, values, index);
  }

  traceShadow(slot: number, ray: Ray, light: Vec3, target: State): SentShadow {
    const { paths } = this.memory;
    const { addresses, queues, valid } = this.place;
    const records = paths.shadowRays(addresses, slot);
    this.#start(records, ray, slot + 1);
    paths.write(records, ShadowLight, { light, target: addresses.add(paths.placeOf(target).offset) });
    queues.shadows.pushLanes(records, light.sum().gt(0).and(valid));
    return {
      write: (state, values) => paths.write(records, state, values),
      split: (layer, share) =>
        paths.write(records, shadowShareOf(layer), {
          light: share,
          target: addresses.add(paths.placeOf(layer).offset),
        }),
    };
  }

  shadowRay(): Ray & { distance: Float } {
    const { addresses } = this.place;
    const instance = this.scene.instanced ? rayState(addresses).get("fromInstance") : int(0);
    const from = { instance, triangle: skippedBy(addresses) };
    return { ...this.intersection(), distance: reachOf(addresses), kind: RayKind.shadow, from };
  }

  extendShadow(ray: Ray, survives: Bool): void {
    const { addresses, queues, valid } = this.place;
    startRay(
      addresses,
      { ...ray, world: globals().get("world") },
      { instanced: this.scene.instanced, keepsDirection: true },
    );
    queues.shadows.pushLanes(addresses, survives.and(valid));
  }

  extend(ray: Ray, survives: Bool, walks?: Bool): void {
    const { addresses, queues, valid } = this.place;
    this.#start(addresses, ray, 0);
    const goesOn = survives.and(valid);
    if (walks?.constant !== 1) queues.live.pushLanes(addresses, goesOn.and(walks?.not() ?? true));
    if (walks !== undefined) queues.walking?.pushLanes(addresses, goesOn.and(walks));
  }

  branch(): Path {
    const { addresses, queues } = this.place;
    const own = { addresses: addresses.add(BRANCH_OFFSET), queues: { ...queues, live: queues.branches as Queue } };
    return new PathGroup(this.scene, this.memory, { ...this.place, ...own }, this.depth);
  }

  reverseRay(): void {
    const { addresses } = this.place;
    const { origin, direction, distance, part } = this.intersection();
    writeSpace(addresses, 0, origin.add(direction.mul(distance.add(distance))), direction.neg(), 0);
    rayState(addresses).write({ direction: direction.neg(), part });
  }

  /** `use` is 0 for the path's own ray, whose record has the sample's values already. */
  #start(records: Int, ray: Ray, use: number): void {
    const { instanced, hasCutouts, features } = this.scene;
    const mayBeFollowed = this.scene.attenuatesShadows;
    startRay(
      records,
      { ...ray, world: globals().get("world") },
      { instanced, keepsDirection: use === 0 || mayBeFollowed },
    );
    if (!hasCutouts && !((features.motion || mayBeFollowed) && use > 0)) return;
    const { time, seed, sample } = ray;
    rayState(records).write({ time, seed, sample, tag: this.depth.mul(RAYS_PER_VERTEX).add(use + 1) });
  }
}
