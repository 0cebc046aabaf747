import { type Bool, bool, type Int, int, loadInt, ROW, store } from "@rayfarm/jit";
import type { StagedScene } from "../integrator/scene.js";
import { extraShadowRays } from "../integrator/shadow-catcher.js";
import { StoredQueue } from "../runtime/queue.js";
import { WorkspaceLayout } from "../runtime/workspace.js";
import { BATCH_PATHS, PathRecords, VertexRecords } from "./records.js";

/**
 * `live`: the paths that take another bounce. `shadows`: the shadow rays that wait to be traced. `blocked`: those that
 * may get past their blocker. `inMedia`: the paths, or the unblocked shadow rays, that are in a medium. `walking`: the
 * paths that take another step beneath a surface. `emerging`: those that have come back to it. `branches`: those
 * that paths have just split off. `waiting`: the live paths, while their branches are followed.
 */
type QueueName = "live" | "shadows" | "blocked" | "inMedia" | "walking" | "emerging" | "branches" | "waiting";

/** The records and queues that each thread has for its batch. */
export class BatchMemory {
  readonly layout = new WorkspaceLayout();
  readonly paths: PathRecords;
  readonly vertices: VertexRecords;
  /** The most that one vertex sends. */
  readonly shadowRays: number;
  /** Whether any path can split. */
  readonly splits: boolean;
  readonly #maySplit: number;
  readonly #queues: Record<QueueName | "sorted", number>;

  constructor({ lightGroups, features }: StagedScene) {
    const { layout } = this;
    this.shadowRays = lightGroups.length + extraShadowRays(features);
    this.splits = features.guiding === "guided";
    this.#maySplit = layout.reserve(ROW);
    this.paths = new PathRecords(layout, this.shadowRays, this.splits);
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
      branches: layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      waiting: layout.reserve(StoredQueue.bytes(BATCH_PATHS)),
      sorted: layout.reserve((features.variants.length + 2) * StoredQueue.bytes(BATCH_PATHS)),
    };
  }

  queue(workspace: Int, kind: QueueName): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues[kind]));
  }

  /** Whether the live paths may. */
  maySplit(workspace: Int): Bool {
    return this.splits ? loadInt(workspace, this.#maySplit).ne(0) : bool(false);
  }

  allowSplitting(workspace: Int, isAllowed: boolean): void {
    store(workspace, int(Number(isAllowed)), this.#maySplit);
  }

  /** The paths that met the shader variant of this number; 0 is for a miss, and the last for scattering in a medium. */
  sorted(workspace: Int, variant: Int): StoredQueue {
    return new StoredQueue(workspace.add(this.#queues.sorted).add(variant.mul(StoredQueue.bytes(BATCH_PATHS))));
  }
}
