import {
  type Bool,
  type Float,
  float,
  type Int,
  int,
  LANES,
  Module,
  type StructView,
  uniformVariable,
} from "@rayfarm/jit";
import { DistantLights, NearLights } from "../lights/groups.js";
import { candidatesAt, type LightGroup } from "../lights/light.js";
import { gradientSky, imageSky, type Sky } from "../lights/sky.js";
import { forEachGroup, type Queue, StoredQueue } from "../runtime/queue.js";
import { WorkspaceLayout } from "../runtime/workspace.js";
import { SurfaceProbe } from "../shading/shadings.js";
import { textureReader } from "../textures/texture.js";
import type { Plan } from "./plan.js";
import { BATCH_PATHS, Candidate, RECORD_BYTES, Vertex } from "./records.js";

/** Paths go through the shading stages this many at a time, so that their vertices stay in the first-level cache. */
export const CHUNK_PATHS = 64;

/** Four paths, as a stage sees them. */
export interface Paths {
  addresses: Int;
  /** How many times they have scattered. */
  depth: Int;
  vertex: StructView<typeof Vertex.fields>;
  /** `index` counts through the candidates of all light groups. */
  candidate(index: Int): StructView<typeof Candidate.fields>;
  /** Queues the lanes that are `wanted`, for the next bounce or as shadow rays. */
  queue(kind: "live" | "shadows", records: Int, wanted: Bool): void;
}

/** A function that takes one step for the paths in part of a queue. */
export type Stage = (workspace: Int, start: Int, end: Int, depth: Int) => void;

/** What the stages of one kernel share while they are defined. */
export class Stages {
  readonly module = new Module();
  readonly layout = new WorkspaceLayout();
  readonly surfaces: SurfaceProbe;
  readonly sky: Sky;
  readonly nearLights: NearLights | undefined;
  readonly distantLights: DistantLights | undefined;
  readonly lightGroups: LightGroup[];
  readonly catchesShadows: boolean;
  /** Whether any surface is not wholly opaque. */
  readonly cutsOut: boolean;
  /** Whether any solid absorbs light. */
  readonly absorbs: boolean;
  /** Whether rays' records say which instance they hit. */
  readonly instanced: boolean;

  readonly #records: number;
  readonly #vertices: number;
  readonly #queues: Record<"live" | "shadows" | "sorted", number>;

  constructor(readonly plan: Plan) {
    const { shadings, nearLights: near, distantLights: distant } = plan;
    this.surfaces = new SurfaceProbe(shadings, textureReader(this.module));
    this.sky = plan.sky === "image" ? imageSky : gradientSky;
    this.nearLights = near.kinds.length > 0 ? new NearLights(near.kinds, near.candidates, this.surfaces) : undefined;
    this.distantLights = distant.count > 0 ? new DistantLights(distant.kinds, distant.count, this.surfaces) : undefined;
    const groups = [this.nearLights, this.distantLights, this.sky.lights].filter((group) => group !== undefined);
    this.lightGroups = plan.strategy === "scattering" ? [] : groups;
    this.catchesShadows = shadings.some(({ code }) => code.catchesShadows);
    this.cutsOut = shadings.some(({ code }) => code.shader.opacity !== undefined);
    this.absorbs = shadings.some(({ code }) => code.shader.absorption !== undefined);
    this.instanced = shadings.some(({ instanced }) => instanced);

    const shadowsPerPath = this.lightGroups.length + Number(this.catchesShadows);
    this.#records = this.layout.reserve((1 + shadowsPerPath) * BATCH_PATHS * RECORD_BYTES);
    this.#vertices = this.layout.reserve((CHUNK_PATHS / LANES) * this.#vertexStride);
    this.#queues = {
      live: this.layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      shadows: this.layout.reserve(StoredQueue.bytes(shadowsPerPath * BATCH_PATHS)),
      sorted: this.layout.reserve((shadings.length + 1) * StoredQueue.bytes(BATCH_PATHS)),
    };
  }

  get #vertexStride(): number {
    return Vertex.size + this.lightGroups.reduce((sum, { candidates }) => sum + candidates[0], 0) * Candidate.size;
  }

  /** Where each light group's candidates start and, last, where they all end. */
  candidateBounds(depth: Int): Int[] {
    const bounds = [int(0)];
    for (const group of this.lightGroups) bounds.push(bounds[bounds.length - 1].add(candidatesAt(group, depth)));
    return bounds;
  }

  firstPath(workspace: Int): Int {
    return workspace.add(this.#records);
  }

  /** The records of these paths' `index`th shadow rays. */
  shadowsOf(paths: Int, index: number): Int {
    return paths.add((index + 1) * BATCH_PATHS * RECORD_BYTES);
  }

  queue(workspace: Int, kind: "live" | "shadows"): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues[kind]));
  }

  /** The paths that met this shading; 0 is for those that met nothing. */
  sorted(workspace: Int, shading: Int): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues.sorted).add(shading.mul(StoredQueue.bytes(BATCH_PATHS))));
  }

  /** The sampler's group for a scattering (`use` 0), or for sampling a light group there (its index plus 1). */
  randomGroup(depth: Int, use: number): Int {
    return depth.mul(this.lightGroups.length + 1).add(use + 1);
  }

  /** The share of some light that goes to the way that found it: Veach's power heuristic. */
  lightShare(lightPdf: Float, scatteringPdf: Float): Float {
    return this.plan.strategy === "lights" ? float(1) : powerHeuristic(lightPdf, scatteringPdf);
  }

  /** `scatteringPdf` is 0 where lights were not sampled. */
  scatteringShare(scatteringPdf: Float, lightPdf: Float): Float {
    if (this.plan.strategy === "scattering" || lightPdf.constant === 0) return float(1);
    const share =
      this.plan.strategy === "lights" ? lightPdf.gt(0).select(0, 1) : powerHeuristic(scatteringPdf, lightPdf);
    return scatteringPdf.gt(0).select(share, 1);
  }

  /** A stage that uses `vertex` or `candidate` takes at most `CHUNK_PATHS` at a time. */
  define(name: string, step: (paths: Paths) => void): Stage {
    return this.module.define(name, ["int", "int", "int", "int"], (workspace, start, end, depth) => {
      const run = (queues: Record<"live" | "shadows", Queue>): void => {
        const block = uniformVariable(workspace.add(this.#vertices));
        forEachGroup(start, end, ({ addresses, valid }) => {
          const at = block.get();
          step({
            addresses,
            depth,
            vertex: Vertex.at(at),
            candidate: (index) => Candidate.at(at.add(index.mul(Candidate.size)), Vertex.size),
            queue: (kind, records, wanted) => queues[kind].pushLanes(records, wanted.and(valid)),
          });
          block.set(at.add(this.#vertexStride));
        });
      };
      this.queue(workspace, "live").open((live) =>
        this.queue(workspace, "shadows").open((shadows) => run({ live, shadows })),
      );
    });
  }
}

function powerHeuristic(own: Float, other: Float): Float {
  return other.div(own).square().add(1).reciprocal().max(0);
}
