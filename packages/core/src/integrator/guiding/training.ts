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
import { type Effort, effortFor, FULL_EFFORT, pays, Tally } from "./payoff.js";
import { type Round, thinned, traceRound, visitsAmong } from "./rounds.js";

/** In batches: the first round, all rounds together, and the trial. */
const FIRST_ROUND = 16;
const MOST_BATCHES = 4096;
const MOST_TRIAL_BATCHES = 256;

/** Until guiding has begun, this share of the paths before each stage goes to a trial of whether it could pay. */
const TRIAL_SHARE = 1 / 32;

/** A field is fitted to about so many samples for each batch, up to a limit. */
const SAMPLES_PER_BATCH = 128;
const MOST_SAMPLES = 150_000;

/** A round keeps at most as many visits as so many batches have rays. */
const VISITED_BATCHES = 24;

/** For each stage that these settings reach, the picture's paths before it, in batches. */
function batchesBeforeStages({ width, height, samples }: RenderSettings): number[] {
  const batchesPerSample = (width * height) / (TRAINING_PIXELS * BATCH_SAMPLES);
  return STAGE_STARTS.filter((start) => start < samples).map((start) => start * batchesPerSample);
}

const affords = ({ share, least }: Effort, before: number): boolean => share * before >= least;

/** Whether any sample of such a frame could be guided. */
export const mayGuide = (settings: RenderSettings): boolean =>
  settings.guiding !== false && batchesBeforeStages(settings).some((before) => affords(FULL_EFFORT, before));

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
  /** Counts of batches: all, and those whose samples went into the field. */
  #traced = 0;
  #trained = 0;
  readonly #unguided = new Tally();
  #failures = 0;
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

  #useFields([field0 = 0, field1 = 0, field2 = 0, field3 = 0, field4 = 0, field5 = 0]: number[]): void {
    this.#set({ field0, field1, field2, field3, field4, field5 });
  }

  async #trace(kernel: Kernel, count: number, threshold: number, visitShare = 0): Promise<Round> {
    const request = {
      kernel,
      keepsSamples: kernel !== this.trainer.trialKernel,
      first: this.#traced,
      count,
      threshold,
      visitShare,
      luminance: this.#last?.luminance ?? 1,
    };
    const round = await traceRound(this.arena.heap, this.trainer.pool, request);
    this.#traced += count;
    if (this.#field === 0) this.#unguided.add(round, count);
    if (round.luminance > 0) this.#last = round;
    return round;
  }

  /** Gives the effort with which training begins at this stage, if it does. */
  async #try(before: number): Promise<Effort | undefined> {
    if (!affords(FULL_EFFORT, before)) return undefined;
    const wanted = Math.min(Math.max(before * TRIAL_SHARE, FIRST_ROUND), MOST_TRIAL_BATCHES);
    const count = Math.ceil(wanted) - this.#unguided.batches;
    if (count > 0) await this.#trace(this.trainer.trialKernel, count, 0);
    if (this.#last === undefined) return undefined;
    const effort =
      this.trainer.settings.guiding === true ? { ...FULL_EFFORT, judged: Infinity } : effortFor(this.#unguided);
    return effort !== undefined && affords(effort, before) ? effort : undefined;
  }

  /** Tells whether guiding pays. */
  async #train({ share, judged, failures }: Effort, before: number): Promise<boolean> {
    const kernel = await this.trainer.guidedKernel();
    const budget = Math.min(MOST_BATCHES, share * before);
    for (let count; this.#trained + (count = Math.max(FIRST_ROUND, this.#trained)) <= budget;) {
      const batches = this.#trained + count;
      const threshold =
        ((this.#last?.weightPerBatch ?? 0) * batches) / Math.min(MOST_SAMPLES, batches * SAMPLES_PER_BATCH);
      const visitShare = Math.min(1 / 16, VISITED_BATCHES / count);
      const round = await this.#trace(kernel, count, threshold, visitShare);
      this.#trained = batches;
      this.#failures = batches < judged || pays(round, this.#unguided) ? 0 : this.#failures + 1;
      if (this.#failures === failures) return false;
      this.#samples = thinned([this.#samples, ...round.samples], threshold);
      this.#scratch.free();
      this.#field = storeField(this.#scratch, this.#samples, visitsAmong(round.samples));
      this.#useFields(STAGE_STARTS.map(() => this.#field));
    }
    return true;
  }

  /** Gives each stage's field. */
  async run(): Promise<number[]> {
    const { settings } = this.trainer;
    const fields: number[] = [];
    try {
      // Another seed, so that no sample of the picture is guided by what it has found itself.
      this.#set({ seed: (settings.seed ^ 0x5bd1e995) >>> 0 });
      this.#useFields([]);
      let effort: Effort | undefined;
      for (const before of batchesBeforeStages(settings)) {
        effort ??= await this.#try(before);
        if (effort !== undefined && !(await this.#train(effort, before))) break;
        fields.push(this.#field);
        this.arena.adopt(this.#scratch);
      }
    } finally {
      this.#scratch.free();
      this.#set({ seed: settings.seed });
      this.#useFields(fields);
    }
    return fields;
  }
}

/** Tells whether any stage has got a field. */
export async function trainFields(arena: Arena, trainer: Trainer): Promise<boolean> {
  return (await new Training(arena, trainer).run()).some((field) => field !== 0);
}
