/** Notes each ray of a training batch, and what light it brought. */
import {
  type Float,
  forRange,
  type Int,
  loadInt,
  struct,
  type StructView,
  uniformVariable,
  when,
  WORD,
} from "@rayfarm/jit";
import { originOf, rayState, rayWalk } from "../bvh/ray.js";
import { luminance } from "../color.js";
import { Radiance } from "../film/radiance.js";
import { Guiding } from "../integrator/guiding/guided-sample.js";
import { pathState } from "../integrator/state.js";
import { Transport } from "../integrator/transport.js";
import type { BatchMemory } from "./batch-memory.js";
import { BATCH_PATHS, RECORD_BYTES } from "./records.js";

/** A ray that left a vertex. */
export const Departure = struct({
  position: "vec3",
  /** The luminance that it brought, once it is no longer open. Until then, minus what its path had before. */
  light: "float",
  direction: "vec3",
  facing: "int",
  path: "int",
  /** The luminance of its throughput, and the throughput with which the path came to the vertex. */
  throughput: "float",
  arrived: "float",
  bsdfPdf: "float",
  distance: "float",
  isOpen: "int",
});
export const LOG_CAPACITY = 16 * BATCH_PATHS;

/** The luminance that a training path had found by its first vertex, which no guiding can change. */
export const DirectLight = pathState({ direct: "float" });

/** `end` is 0 unless the batch is for training. */
const Log = struct({ end: "int", rays: "int" });

export const luminanceOf = ({ paths }: BatchMemory, path: Int): Float =>
  luminance(paths.read(path, Radiance).radiance).min(1e15);

/** The rays of a training batch, in a thread's workspace. */
export class DepartureLog {
  readonly #offset: number;

  constructor(
    readonly memory: BatchMemory,
    readonly isGuided: boolean,
  ) {
    this.#offset = memory.layout.reserve(Log.size + (isGuided ? LOG_CAPACITY * Departure.size : 0));
  }

  start(workspace: Int): Int {
    return workspace.add(this.#offset + Log.size);
  }

  header(workspace: Int): StructView<typeof Log.fields> {
    return Log.at(workspace, this.#offset);
  }

  /** Call it once the shadow rays of the first vertices are in. */
  noteDirectLight(workspace: Int): void {
    const { paths } = this.memory;
    when(this.header(workspace).get("end").ne(0), () => {
      const first = paths.firstPath(workspace);
      forRange(first, first.add(BATCH_PATHS * RECORD_BYTES), RECORD_BYTES, (path) =>
        paths.write(path, DirectLight, { direct: luminanceOf(this.memory, path) }),
      );
    });
  }

  /** Notes the rays that the live paths have just followed. */
  note(workspace: Int): void {
    const { paths } = this.memory;
    const [live, header] = [this.memory.queue(workspace, "live"), this.header(workspace)];
    header.write({ rays: header.get("rays").add(live.end.sub(live.start).shr(Math.log2(WORD))) });
    if (!this.isGuided) return;
    const limit = this.start(workspace).add((LOG_CAPACITY - BATCH_PATHS) * Departure.size);
    const end = uniformVariable(header.get("end"));
    when(end.get().ne(0).and(end.get().below(limit)), () => {
      forRange(live.start, live.end, WORD, (entry) => {
        const path = loadInt(entry);
        const [{ facing, arrived }, { throughput, bsdfPdf }] = [paths.read(path, Guiding), paths.read(path, Transport)];
        Departure.at(end.get()).write({
          position: originOf(path),
          direction: rayState(path).get("direction"),
          light: luminanceOf(this.memory, path).neg(),
          facing,
          path,
          throughput: luminance(throughput),
          bsdfPdf,
          arrived,
          distance: rayWalk(path).get("distance"),
          isOpen: 1,
        });
        end.update((address) => address.add(facing.ge(0).toInt().mul(Departure.size)));
        paths.write(path, Guiding, { facing: -1 });
      });
      header.write({ end: end.get() });
    });
  }

  /** The paths of the entries from `first` on have ended. */
  close(workspace: Int, first: Int): void {
    forRange(first, this.header(workspace).get("end"), Departure.size, (entry) => {
      const { light, path, isOpen } = Departure.at(entry).read();
      when(isOpen.ne(0), () =>
        Departure.at(entry).write({ light: light.add(luminanceOf(this.memory, path)), isOpen: 0 }),
      );
    });
  }
}
