/**
 * Follows the branches that paths have split off at one vertex to their ends, and adds their light to those paths.
 * A branch does not split again, so each path needs one more record, and no path depends on the others of its batch.
 */
import {
  forRange,
  type Int,
  int,
  loadFloats,
  loadInt,
  loadInts,
  repeatWhile,
  ROW,
  store,
  uniformVariable,
  when,
  WORD,
} from "@rayfarm/jit";
import { rayState } from "../bvh/ray.js";
import { Radiance } from "../film/radiance.js";
import { layersOf } from "../integrator/light-layers.js";
import { isWorthTracing } from "../integrator/path.js";
import type { State } from "../integrator/state.js";
import type { StoredQueue } from "../runtime/queue.js";
import { BRANCH_OFFSET } from "./records.js";
import type { Stages } from "./stages.js";
import type { DepartureLog } from "./departure-log.js";

/** The states that light is added to. */
const sumsOf = ({ scene }: Stages): State[] => [Radiance, ...layersOf({ scene }).map(({ state }) => state)];

const forEachRecord = ({ start, end }: StoredQueue, step: (record: Int) => void): void =>
  forRange(start, end, WORD, (entry) => step(loadInt(entry)));

function copyQueue(from: StoredQueue, to: StoredQueue): void {
  to.clear();
  to.open((queue) => forEachRecord(from, (record) => queue.push(record)));
}

/** Before the live paths are shaded, gives each one's branch its states, but none of its light. */
export function prepareBranches(stages: Stages, workspace: Int): void {
  const { memory } = stages;
  const sums = sumsOf(stages);
  when(memory.maySplit(workspace), () =>
    forEachRecord(memory.queue(workspace, "live"), (path) => {
      const branch = path.add(BRANCH_OFFSET);
      rayState(branch).write(rayState(path).read("time", "seed", "sample", "tag"));
      for (const state of memory.paths.states) {
        const { rows, offset } = memory.paths.placeOf(state);
        for (let row = offset; row < offset + rows.size; row += ROW)
          store(branch, sums.includes(state) ? int(0).spread() : loadInts(path, row), row);
      }
    }),
  );
}

/** `bounce` takes the live paths one vertex on. The branches have left vertices of this `depth`. */
export function followBranches(
  stages: Stages,
  workspace: Int,
  depth: Int,
  bounce: (depth: Int) => void,
  log: DepartureLog | undefined,
): void {
  const { scene, memory } = stages;
  const [live, branches, waiting] = (["live", "branches", "waiting"] as const).map((name) =>
    memory.queue(workspace, name),
  );
  when(branches.hasAny(), () => {
    copyQueue(live, waiting);
    copyQueue(branches, live);
    memory.allowSplitting(workspace, false);
    const [firstNoted, own] = [log?.header(workspace).get("end"), uniformVariable(depth.add(1))];
    repeatWhile(
      () => live.hasAny().and(isWorthTracing(scene, own.get())),
      () => {
        bounce(own.get());
        own.update((count) => count.add(1));
      },
    );
    if (firstNoted !== undefined) log?.close(workspace, firstNoted);
    forEachRecord(branches, (branch) => {
      const path = branch.sub(BRANCH_OFFSET);
      for (const state of sumsOf(stages)) {
        const { offset } = memory.paths.placeOf(state);
        store(path, loadFloats(path, offset).add(loadFloats(branch, offset)), offset);
      }
    });
    memory.allowSplitting(workspace, true);
    branches.clear();
    copyQueue(waiting, live);
  });
}
