/**
 * Trains a frame's guiding fields, in rounds that double (Müller, Gross and Novák 2017). The rounds trace paths of their
 * own over the whole picture and are read in order, so the fields depend on nothing but the frame: not on its region,
 * its threads, or how many samples are asked for beyond which stages those reach.
 */
import type { RenderSettings } from "@rayfarm/scene/frame";
import { BATCH_SAMPLES } from "../../film/pixel.js";
import { Globals } from "../../globals.js";
import { Arena, GLOBALS_ADDRESS } from "../../runtime/heap.js";
import type { Kernel } from "../../runtime/job.js";
import type { Pool } from "../../runtime/pool.js";
import { storeField } from "./build.js";
import { STAGE_STARTS, TRAINING_PIXELS } from "./layout.js";
import { type Round, thinned, traceRound } from "./rounds.js";

/** In batches: the first round, and all rounds together. */
const FIRST_ROUND = 32;
const MOST_BATCHES = 4096;

/** A stage's field has cost at most this share of the paths that the picture has had before the stage. */
const TRAINING_SHARE = 0.5;

/** Until guiding has begun, each stage spends this share of its budget on a trial of whether it could pay. */
const TRIAL_SHARE = 1 / 16;

/** Below this `noise`, the most that guiding could gain is about what it costs. */
const HARD_NOISE = 40;

/** Guiding is dropped if, after so many batches, it leaves more than this share of the noise. */
const JUDGED_BATCHES = 256;
const WORTHWHILE = 0.7;

/** A field is fitted to about so many samples for each batch, up to a limit. */
const SAMPLES_PER_BATCH = 128;
const MOST_SAMPLES = 150_000;

/** How many batches may have been traced for each stage that these settings reach. */
function budgetsOf({ width, height, samples }: RenderSettings): number[] {
  const batchesPerSample = (width * height) / (TRAINING_PIXELS * BATCH_SAMPLES);
  return STAGE_STARTS.filter((start) => start < samples).map((start) =>
    Math.min(MOST_BATCHES, TRAINING_SHARE * start * batchesPerSample),
  );
}

/** Whether any sample of such a frame could be guided. */
export const mayGuide = (settings: RenderSettings): boolean =>
  settings.guiding !== false && budgetsOf(settings).some((budget) => budget >= FIRST_ROUND);

export interface Trainer {
  pool: Pool;
  settings: RenderSettings;
  /** The one whose workspaces the threads have now. */
  trialKernel: Kernel;
  /** Compiles that, and gives the threads its workspaces. */
  guidedKernel: () => Promise<Kernel>;
}

class Training {
  /** The field that the next round uses, while `#scratch` holds it. */
  #field = 0;
  readonly #scratch: Arena;
  #samples: Float32Array = new Float32Array(0);
  /** Counts of batches. */
  #tried = 0;
  #trained = 0;
  /** The mean noise of all unguided batches, and of all guided ones. */
  #unguided = 0;
  #guided = 0;
  #last: Round | undefined;

  constructor(
    readonly arena: Arena,
    readonly trainer: Trainer,
  ) {
    this.#scratch = new Arena(arena.heap);
  }

  #set(values: Parameters<typeof Globals.write>[2]): void {
    Globals.write(this.arena.heap, GLOBALS_ADDRESS, values);
  }

  async #trace(kernel: Kernel, count: number, threshold: number): Promise<Round> {
    const request = {
      kernel,
      first: this.#tried + this.#trained,
      count,
      threshold,
      luminance: this.#last?.luminance ?? 1,
    };
    const round = await traceRound(this.arena.heap, this.trainer.pool, request);
    if (round.luminance > 0) this.#last = round;
    return round;
  }

  async #isHard(budget: number): Promise<boolean> {
    const count = Math.ceil(Math.max(budget * TRIAL_SHARE, FIRST_ROUND / 2)) - this.#tried;
    if (count > 0) {
      const { noise } = await this.#trace(this.trainer.trialKernel, count, 0);
      this.#unguided += ((noise - this.#unguided) * count) / (this.#tried + count);
      this.#tried += count;
    }
    return this.#unguided > HARD_NOISE || (this.trainer.settings.guiding === true && this.#last !== undefined);
  }

  /** Tells whether guiding pays. */
  async #train(budget: number): Promise<boolean> {
    const kernel = await this.trainer.guidedKernel();
    for (let count; this.#trained + (count = Math.max(FIRST_ROUND, this.#trained)) <= budget;) {
      const batches = this.#trained + count;
      const threshold = ((this.#last?.weight ?? 0) * batches) / Math.min(MOST_SAMPLES, batches * SAMPLES_PER_BATCH);
      const round = await this.#trace(kernel, count, threshold);
      if (this.#trained === 0) this.#unguided += ((round.noise - this.#unguided) * count) / (this.#tried + count);
      else this.#guided += ((round.noise - this.#guided) * count) / (batches - FIRST_ROUND);
      this.#trained = batches;
      const isNoBetter = batches >= JUDGED_BATCHES && this.#guided > WORTHWHILE * this.#unguided;
      if (isNoBetter && this.trainer.settings.guiding !== true) return false;
      this.#samples = thinned([this.#samples, ...round.samples], threshold);
      this.#scratch.free();
      this.#field = storeField(this.#scratch, this.#samples);
      this.#set({ trainingField: this.#field });
    }
    return true;
  }

  /** Gives each stage's field. */
  async run(): Promise<number[]> {
    const { settings } = this.trainer;
    const fields: number[] = [];
    try {
      // Another seed, so that no sample of the picture is guided by what it has found itself.
      this.#set({ seed: (settings.seed ^ 0x5bd1e995) >>> 0, trainingField: 0 });
      for (const budget of budgetsOf(settings)) {
        const trains = budget >= FIRST_ROUND && (this.#trained > 0 || (await this.#isHard(budget)));
        if (trains && !(await this.#train(budget))) break;
        fields.push(this.#field);
        this.arena.adopt(this.#scratch);
      }
    } finally {
      this.#scratch.free();
      this.#set({ seed: settings.seed, trainingField: 0 });
    }
    const [field0 = 0, field1 = 0, field2 = 0, field3 = 0] = fields;
    this.#set({ field0, field1, field2, field3 });
    return fields;
  }
}

/** Tells whether any stage has got a field. */
export async function trainFields(arena: Arena, trainer: Trainer): Promise<boolean> {
  return (await new Training(arena, trainer).run()).some((field) => field !== 0);
}
