import { forRange, type Int, int, type Module, ROW, uniformVariable, when, WORD } from "@rayfarm/jit";
import { PartFlag } from "../geometry/part-flags.js";
import type { StagedScene } from "../integrator/scene.js";
import type { Step, Steps } from "../integrator/state.js";
import { forEachGroup, type Queue, type StoredQueue } from "../runtime/queue.js";
import type { BatchMemory } from "./batch-memory.js";
import { type GroupPlace, PathGroup } from "./path-group.js";
import { CHUNK_PATHS } from "./records.js";

/** Part of a queue of paths: at most `CHUNK_PATHS`, if a step uses vertex states. */
type Chunk = [workspace: Int, start: Int, end: Int, depth: Int];

/** A function of the kernel that takes one step for each path of a chunk, and what the step returned. */
interface Stage {
  call(...chunk: Chunk): void;
  result: unknown;
}

/** Compiles the integrator's steps into stages, each once for one list of arguments. */
export class Stages {
  readonly #stages = new Map<string, Stage>();
  /** Of steps and arguments, by identity. */
  readonly #numbers = new Map<unknown, number>();

  constructor(
    readonly module: Module,
    readonly scene: StagedScene,
    readonly memory: BatchMemory,
  ) {}

  stepsOver(...chunk: Chunk): Steps {
    return {
      scene: this.scene,
      depth: chunk[3],
      maySplit: () => this.memory.maySplit(chunk[0]),
      run: (step, ...args) => this.#stageOf(step, args).call(...chunk),
      inspect: (step, ...args) => this.#stageOf(step, args).result as never,
    };
  }

  inChunks(workspace: Int, { start, end }: StoredQueue, depth: Int, handle: (steps: Steps) => void): void {
    forRange(start, end, CHUNK_PATHS * WORD, (first) => {
      handle(this.stepsOver(workspace, first, first.add(end.sub(first).min(CHUNK_PATHS * WORD)), depth));
    });
  }

  /** Gives a function that takes the rays that `sortHits` has sorted through the handler of their variant's number. */
  defineHandlers(
    name: string,
    handlers: ReadonlyMap<number, (steps: Steps) => void>,
  ): (workspace: Int, depth: Int) => void {
    const { module, memory } = this;
    const calls = [...handlers].map(([number, handle]) => ({
      number,
      call: module.define(`${name} ${number}`, ["int", "int"], (workspace, depth) =>
        this.inChunks(workspace, memory.sorted(workspace, int(number)), depth, handle),
      ),
    }));
    return (workspace, depth) => {
      for (const { number, call } of calls)
        when(memory.sorted(workspace, int(number)).hasAny(), () => call(workspace, depth));
    };
  }

  #stageOf<Arguments extends unknown[]>(step: Step<Arguments, unknown>, args: Arguments): Stage {
    const numbers = [step, ...args].map((value) => {
      if (!this.#numbers.has(value)) this.#numbers.set(value, this.#numbers.size);
      return this.#numbers.get(value);
    });
    const name = `${step.name} ${numbers.join()}`;
    const stage = this.#stages.get(name) ?? this.#define(name, (path) => step(path, ...args));
    this.#stages.set(name, stage);
    return stage;
  }

  #withQueues(workspace: Int, use: (queues: GroupPlace["queues"]) => void): void {
    const { scene, memory } = this;
    const openIf = (isUsed: boolean, name: "walking" | "branches", fill: (queue?: Queue) => void): void =>
      isUsed ? memory.queue(workspace, name).open(fill) : fill();
    memory
      .queue(workspace, "live")
      .open((live) =>
        memory
          .queue(workspace, "shadows")
          .open((shadows) =>
            openIf(scene.hasParts(PartFlag.subsurface), "walking", (walking) =>
              openIf(memory.splits, "branches", (branches) => use({ live, shadows, walking, branches })),
            ),
          ),
      );
  }

  #define(name: string, step: Step<[], unknown>): Stage {
    const { scene, memory } = this;
    let result: unknown;
    const call = this.module.define(name, ["int", "int", "int", "int"], (workspace, start, end, depth) => {
      this.#withQueues(workspace, (queues) => {
        const next = uniformVariable(workspace);
        forEachGroup(start, end, (group) => {
          const vertices = next.get();
          result = step(new PathGroup(scene, memory, { ...group, vertices, queues }, depth));
          next.set(vertices.add(ROW));
        });
      });
    });
    return { call, result };
  }
}
