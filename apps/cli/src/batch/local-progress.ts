import type { Rect } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import type { FrameOptions } from "@rayfarm/render";
import { frameSteps, GUESSED_DENOISE_MS_PER_PIXEL } from "@rayfarm/render/steps";
import type { RenderSettings } from "@rayfarm/scene";
import { ProgressDisplay } from "../terminal/progress.js";

/** Shorter spells say too little about the speed. */
const LEAST_TIMED_SECONDS = 0.3;

/** What a step has done, in frames, and how much of that took how long. */
interface StepTally {
  frames: number;
  timedFrames: number;
  seconds: number;
}

/** Progress through a number of frames on this machine. */
export class LocalProgress {
  readonly #display = new ProgressDisplay();
  readonly #threads: number;
  readonly #trace: StepTally = { frames: 0, timedFrames: 0, seconds: 0 };
  readonly #denoise: StepTally = { ...this.#trace };
  #framesTotal: number;
  #share = 0;
  /** Absent until the first pixels, so that the first load does not count against the speed. */
  #reportedAt?: number;

  constructor(frames: number, threads = 1) {
    this.#framesTotal = frames;
    this.#threads = threads;
  }

  /** For frames that turn out to need no tracing. */
  skip(frames: number): void {
    this.#framesTotal -= frames;
  }

  wait(label: string, waiting: string): void {
    this.#display.show({ label, share: this.#share, waiting });
  }

  startFrame(label: string, settings: RenderSettings, region?: Rect): Pick<FrameOptions, "onProgress" | "onDenoised"> {
    const [trace, denoise] = [this.#trace, this.#denoise];
    const steps = frameSteps(settings, region);
    const area = areaOf(steps[0].area);
    // Adaptive sampling takes fewer samples than its limit, so its speed is known only in pixels.
    const [unit, perPixel] = settings.noise === undefined ? ["samples", settings.samples] : ["pixels", 1];
    const guessedSeconds = (area * GUESSED_DENOISE_MS_PER_PIXEL) / 1000 / this.#threads;
    const framesBefore = (denoise.frames = trace.frames);
    const isTimed = ({ seconds, timedFrames }: StepTally): boolean => seconds > LEAST_TIMED_SECONDS && timedFrames > 0;

    const listenerOf = (step: StepTally) => (frameShare: number) => {
      const now = performance.now();
      if (this.#reportedAt !== undefined) {
        step.seconds += (now - this.#reportedAt) / 1000;
        step.timedFrames += framesBefore + frameShare - step.frames;
      }
      [this.#reportedAt, step.frames] = [now, framesBefore + frameShare];
      this.#share = (steps[0].share * trace.frames + (1 - steps[0].share) * denoise.frames) / this.#framesTotal;

      const secondsFor = (tally: StepTally, guess: number): number =>
        (this.#framesTotal - tally.frames) * (isTimed(tally) ? tally.seconds / tally.timedFrames : guess);
      const isTracing = step === trace;
      this.#display.show({
        label,
        share: this.#share,
        step: isTracing ? undefined : "denoising",
        ...(isTracing &&
          isTimed(trace) && { rate: { perSecond: (trace.timedFrames * area * perPixel) / trace.seconds, unit } }),
        ...(isTimed(step) && {
          secondsLeft: secondsFor(trace, 0) + (settings.denoise ? secondsFor(denoise, guessedSeconds) : 0),
        }),
      });
    };
    return { onProgress: listenerOf(trace), onDenoised: listenerOf(denoise) };
  }
}
