import { LANES, WORD } from "@rayfarm/jit";
import type { Box } from "../geometry/box.js";
import type { StoredCurves } from "../geometry/curves.js";
import { Triangle } from "../geometry/layout.js";
import { Arena, type Heap } from "../runtime/heap.js";
import type { Kernel } from "../runtime/job.js";
import { compileKernel, type Pool } from "../runtime/pool.js";
import { Build, builderModule, CHUNK_BYTES, SHARED_FROM, Task, ThreadState } from "./builder.js";
import { type LeafKind, WORKSPACE_BYTES } from "./builder.js";
import { CAPSULE_LEAVES, listPieces, PieceRange, PIECES_PER_RUN, planPieces } from "./curve-pieces.js";
import { Leaf, LINK_LOCAL, Node, Primitive } from "./layout.js";
import { Run, TRIANGLE_LEAVES } from "./pieces.js";

export interface Forest {
  /** A link for each tree. */
  roots: number[];
  /** The most links that a walk through any of them leaves waiting. */
  waiting: number;
}

/** What to build a forest of: each tree takes the next `sizes[i]` primitives, at least one. */
interface Plan {
  sizes: readonly number[];
  leaves?: LeafKind;
  leafShift: number;
  linkBits: number;
  fill: (primitives: number) => Promise<void> | void;
}

/** Meshes take about 80 bytes a triangle. No tree can take more than a node and a leaf for each. */
export const TYPICAL_BYTES_PER_TRIANGLE = 80;
const outputBytes = (count: number): number => Math.min((Node.size + Leaf.size) * count, (256 << 20) + 128 * count);

/** The most that building and keeping a forest of this many triangles can take, with room to spare for the pieces. */
export function mostTreeBytes(triangles: number): number {
  const pieces = triangles * (1 + 2 * EXTRA_PIECES);
  return outputBytes(pieces) + pieces * Primitive.size;
}

const TRIANGLES_PER_RUN = 16_384;

/** Triangles are cut where they waste this many mean boxes' area, and into about this many more pieces at most. */
const LEAST_WASTE = 1;
const EXTRA_PIECES = 0.5;

const kernels = new Map<LeafKind, Kernel>();

/** Builds trees on all threads. */
export class TreeBuilder {
  constructor(
    readonly heap: Heap,
    readonly pool: Pool,
  ) {}

  /** Over `Triangle` records that lie one after another from `triangles`. */
  async overTriangles(arena: Arena, triangles: number, sizes: readonly number[], local: boolean): Promise<Forest> {
    const { heap } = this;
    const runCount = sizes.reduce((sum, size) => sum + Math.ceil(size / TRIANGLES_PER_RUN), 0);
    const firstRun = arena.allocate(runCount * Run.size);
    let nextRun = firstRun;
    const trees = sizes.map((size) => {
      const runs: number[] = [];
      for (let left = size; left > 0; left -= TRIANGLES_PER_RUN, nextRun += Run.size) {
        const trianglesEnd = triangles + Math.min(left, TRIANGLES_PER_RUN) * Triangle.size;
        Run.write(heap, nextRun, { triangles, trianglesEnd, output: 0, unit: Infinity });
        runs.push(nextRun);
        triangles = trianglesEnd;
      }
      return runs;
    });
    const total = (runs: number[], name: "area" | "waste" | "pieces"): number =>
      runs.reduce((sum, run) => sum + Run.read(heap, run, name), 0);

    await this.#run("bound", firstRun, runCount);
    trees.forEach((runs, tree) => {
      const [area, waste] = [total(runs, "area") / sizes[tree], total(runs, "waste") / sizes[tree]];
      for (const run of runs)
        Run.write(heap, run, { unit: Math.max(Math.sqrt(LEAST_WASTE * area), waste / EXTRA_PIECES) });
    });
    await this.#run("bound", firstRun, runCount);

    return this.#build(arena, {
      sizes: trees.map((runs) => total(runs, "pieces")),
      leafShift: 2,
      linkBits: local ? LINK_LOCAL : 0,
      fill: (output) => {
        for (const run of trees.flat()) {
          Run.write(heap, run, { output });
          output += Run.read(heap, run, "pieces") * Primitive.size;
        }
        return this.#run("bound", firstRun, runCount);
      },
    });
  }

  /** A tree for each shape, in its own space. */
  async overCurves(arena: Arena, shapes: readonly (StoredCurves & { segments: number })[]): Promise<Forest> {
    const { heap } = this;
    const range = arena.allocate(PieceRange.size);
    const { roots, waiting } = await this.#build(arena, {
      sizes: shapes.map((shape) => planPieces(heap, shape, shape.segments)),
      leaves: CAPSULE_LEAVES,
      leafShift: 2,
      linkBits: LINK_LOCAL,
      fill: (begin) => {
        const end = shapes.reduce((next, shape) => listPieces(heap, shape, next), begin);
        PieceRange.write(heap, range, { begin, end });
        return this.#run("bound", range, Math.ceil((end - begin) / Primitive.size / PIECES_PER_RUN), CAPSULE_LEAVES);
      },
    });
    // A leaf's capsules wait on the stack as a node's boxes do.
    return { roots, waiting: waiting + LANES - 1 };
  }

  /** One tree, whose leaves are the links of `count` items. */
  overLinks(arena: Arena, count: number, itemAt: (index: number) => { bounds: Box; link: number }): Promise<Forest> {
    return this.#build(arena, {
      sizes: [count],
      leafShift: 0,
      linkBits: 0,
      fill: (primitives) => {
        for (let index = 0; index < count; index++) {
          const { bounds, link } = itemAt(index);
          const { low, high } = bounds;
          const size = high[0] - low[0] + high[1] - low[1] + high[2] - low[2];
          Primitive.write(this.heap, primitives + index * Primitive.size, { low, high, id: link, size });
        }
      },
    });
  }

  #run(name: string, build: number, count: number, leaves = TRIANGLE_LEAVES): Promise<void> {
    const kernel = kernels.get(leaves) ?? compileKernel(builderModule(leaves));
    kernels.set(leaves, kernel);
    return this.pool.run(kernel, name, build, count);
  }

  async #build(arena: Arena, { sizes, fill, leaves, ...settings }: Plan): Promise<Forest> {
    const { heap, pool } = this;
    const count = sizes.reduce((sum, size) => sum + size, 0);
    const capacity = outputBytes(count) + 2 * pool.threads * CHUNK_BYTES;
    const output = arena.allocate(capacity);
    const scratch = new Arena(heap);
    try {
      const [build, slots] = [scratch.allocate(Build.size), scratch.allocate(sizes.length * WORD)];
      const primitives = scratch.allocate(count * Primitive.size);
      const workspaces = scratch.allocate(pool.threads * WORKSPACE_BYTES);
      const states = Array.from({ length: pool.threads }, (_, thread) => workspaces + thread * WORKSPACE_BYTES);
      for (const state of states) heap.bytes.fill(0, state, state + ThreadState.size);
      const listBytes = (sizes.length + Math.ceil(count / SHARED_FROM)) * Task.size;
      let [tasks, nextTasks] = [scratch.allocate(listBytes), scratch.allocate(listBytes)];
      Build.write(heap, build, { ...settings, workspaces, output, outputEnd: output + capacity });
      await fill(primitives);

      let begin = primitives;
      sizes.forEach((size, tree) => {
        const end = begin + size * Primitive.size;
        Task.write(heap, tasks + tree * Task.size, { begin, end, slot: slots + tree * WORD, waiting: 0 });
        begin = end;
      });
      for (let taskCount = sizes.length; taskCount > 0; [tasks, nextTasks] = [nextTasks, tasks]) {
        Build.write(heap, build, { tasks, nextTasks });
        await this.#run("build", build, taskCount, leaves);
        taskCount = (Build.read(heap, build, "nextTasks") - nextTasks) / Task.size;
      }

      heap.shrink(output, Build.read(heap, build, "output") - output);
      return {
        roots: Array.from(heap.ints.subarray(slots / WORD, slots / WORD + sizes.length)),
        waiting: Math.max(...states.map((state) => ThreadState.read(heap, state, "waiting"))),
      };
    } finally {
      scratch.free();
    }
  }
}
