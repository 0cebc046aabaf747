import { SceneError } from "./error.js";
import { checkLimit, LIMITS } from "./limits.js";

/** Reads a list such as `1-240`, `1-240x2` or `3,5-10`. The frames come back in rising order, each once. */
export function parseFrames(list: string): number[] {
  const place = `The frame list "${list.slice(0, 60)}"`;
  const frames = new Set<number>();
  let listed = 0;
  for (const item of list.split(",")) {
    const range = item.trim().replace(/ ?([-x:]) ?/gi, "$1");
    const [, start, end = start, separator, stride = "1"] = /^(\d+)(?:-(\d+)(?:([x:])(\d+))?)?$/i.exec(range) ?? [];
    if (start === undefined) throw new SceneError(`${place} should look like 7, 1-240, 1-240x2 or 3,5-10.`);
    if (separator === ":") {
      throw new SceneError(
        `${place} is ambiguous: farms read ":${stride}" in two ways. ` +
          `Write ${start}-${end}x${stride} for steps of ${stride}, or ${start}-${end} for every frame.`,
      );
    }
    const [first, last, step] = [start, end, stride].map(Number);
    if (last < first) throw new SceneError(`${place} runs backward. Write ${end}-${start}.`);
    if (step < 1) throw new SceneError(`${place} has a step of 0. The least is 1.`);
    checkLimit(place, last, "as a frame number", LIMITS.frameNumber);
    listed += Math.floor((last - first) / step) + 1;
    checkLimit(place, listed, "frames", LIMITS.frameCount);
    for (let frame = first; frame <= last; frame += step) frames.add(frame);
  }
  return [...frames].sort((a, b) => a - b);
}

/** A short list that `parseFrames` reads back as these frames, which must be in rising order. */
export function formatFrames(frames: readonly number[]): string {
  const ranges = [];
  for (let first = 0; first < frames.length; first++) {
    const step = frames[first + 1] - frames[first];
    let last = first;
    while (last + 1 < frames.length && frames[last + 1] - frames[last] === step) last++;
    if (last - first < (step === 1 ? 1 : 2)) {
      ranges.push(`${frames[first]}`);
    } else {
      ranges.push(`${frames[first]}-${frames[last]}${step === 1 ? "" : `x${step}`}`);
      first = last;
    }
  }
  return ranges.join(",");
}
