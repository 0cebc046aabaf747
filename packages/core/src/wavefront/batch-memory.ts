import type { Int } from "@rayfarm/jit";
import type { StagedScene } from "../integrator/scene.js";
import { extraShadowRays } from "../integrator/shadow-catcher.js";
import { StoredQueue } from "../runtime/queue.js";
import { WorkspaceLayout } from "../runtime/workspace.js";
import { BATCH_PATHS, PathRecords, VertexRecords } from "./records.js";

/**
 * `live`: the paths that take another bounce. `shadows`: the shadow rays that wait to be traced. `blocked`: those that
 * may get past their blocker. `inMedia`: the paths, or the unblocked shadow rays, that are in a medium. `walking`: the
 * paths that take another step beneath a surface. `emerging`: those that have come back to it.
 */
type QueueName = "live" | "shadows" | "blocked" | "inMedia" | "walking" | "emerging";

/** The records and queues that each thread has for its batch. */
export class BatchMemory {
  readonly layout = new WorkspaceLayout();
  readonly paths: PathRecords;
  readonly vertices: VertexRecords;
  /** The most that one vertex sends. */
  readonly shadowRays: number;
  readonly #queues: Record<QueueName | "sorted", number>;

  constructor({ lightGroups, features }: StagedScene) {
    const { layout } = this;
    this.shadowRays = lightGroups.length + extraShadowRays(features);
    this.paths = new PathRecords(layout, this.shadowRays);
    this.vertices = new VertexRecords(
      layout,
      lightGroups.reduce((sum, { candidates }) => sum + candidates[0], 0),
    );
    this.#queues = {
      live: layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      shadows: layout.reserve(StoredQueue.bytes(this.shadowRays * BATCH_PATHS)),
      blocked: layout.reserve(StoredQueue.bytes(this.shadowRays * BATCH_PATHS)),
      inMedia: layout.reserve(StoredQueue.bytes(Math.max(1, this.shadowRays) * BATCH_PATHS)),
      walking: layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      emerging: layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      sorted: layout.reserve((features.variants.length + 2) * StoredQueue.bytes(BATCH_PATHS)),
    };
  }

  queue(workspace: Int, kind: QueueName): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues[kind]));
  }

  /** The paths that met the shader variant of this number; 0 is for a miss, and the last for scattering in a medium. */
  sorted(workspace: Int, variant: Int): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues.sorted).add(variant.mul(StoredQueue.bytes(BATCH_PATHS))));
  }
}
