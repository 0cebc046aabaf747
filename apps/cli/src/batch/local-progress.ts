import type { Rect } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import { frameSteps } from "@rayfarm/render/steps";
import type { RenderSettings } from "@rayfarm/scene";
import { ProgressDisplay } from "../terminal/progress.js";

/** Shorter spells say too little about the speed. */
const LEAST_TIMED_SECONDS = 0.3;

/** Progress through a number of frames on this machine. */
export class LocalProgress {
  readonly #display = new ProgressDisplay();
  #framesTotal: number;
  #framesDone = 0;
  #pixelsDone = 0;
  /** From the first traced pixels, so that loading does not count against the speed. */
  #start?: { time: number; frames: number; pixels: number };

  constructor(frames: number) {
    this.#framesTotal = frames;
  }

  /** For frames that turn out to need no tracing. */
  skip(frames: number): void {
    this.#framesTotal -= frames;
  }

  wait(label: string, waiting: string): void {
    this.#display.show({ label, share: this.#framesDone / Math.max(1, this.#framesTotal), waiting });
  }

  /** Gives the function that takes this frame's share, up to 1. */
  startFrame(label: string, settings: RenderSettings, region?: Rect): (share: number) => void {
    const area = areaOf(frameSteps(settings, region)[0].area);
    const before = { frames: this.#framesDone, pixels: this.#pixelsDone };
    // Adaptive sampling takes fewer samples than its limit, so its speed is known only in pixels.
    const [unit, perPixel] = settings.noise === undefined ? ["samples", settings.samples] : ["pixels", 1];

    return (frameShare) => {
      const frames = (this.#framesDone = before.frames + frameShare);
      const pixels = (this.#pixelsDone = before.pixels + frameShare * area);
      const start = (this.#start ??= { time: performance.now(), frames, pixels });
      const seconds = (performance.now() - start.time) / 1000;
      this.#display.show({
        label,
        share: frames / this.#framesTotal,
        waiting: frameShare === 1 && settings.denoise ? "denoising" : undefined,
        ...(seconds > LEAST_TIMED_SECONDS &&
          frames > start.frames && {
            rate: { perSecond: ((pixels - start.pixels) * perPixel) / seconds, unit },
            secondsLeft: ((this.#framesTotal - frames) * seconds) / (frames - start.frames),
          }),
      });
    };
  }
}
