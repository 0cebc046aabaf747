import { estimateMemory, MEMORY_LIMIT, OutOfMemory, type MemoryEstimate, type Rect } from "@rayfarm/core";
import { SceneError, type Image, type Scene } from "@rayfarm/scene";
import { checkPictureFits } from "./memory.js";
import { usableThreads } from "./threads.js";
import { Tracer } from "./tracer.js";

/** A long animation that is far from the limit is sampled for this long. One that is near it is checked whole. */
const SAMPLING_MS = 3000;

export interface MemoryFindings {
  /** About how much the largest frame needs, for its data and for compiling its materials. */
  memoryBytes: number;
  /** The most kinds of material in a frame. Each is compiled. */
  shaders: number;
  framesChecked: number;
}

/** Refuses a scene if rendering these frames would: for lack of memory, or for a texture that does not decode. */
export async function checkMemory(
  scene: Scene,
  frames: number[],
  { label, region }: { label: string; region?: Rect },
): Promise<MemoryFindings> {
  checkPictureFits(scene.render, region);
  const tooLarge = (frame: number, { typical }: MemoryEstimate, cause?: unknown): SceneError =>
    new SceneError(
      `${label}${frames.length > 1 ? `, at frame ${frame},` : ""} needs more than the 4 GiB that a scene may have` +
        `${typical > MEMORY_LIMIT ? ` (about ${(typical / 2 ** 30).toFixed(1)})` : ""}. ` +
        "Use smaller textures, fewer triangles or instances.",
      { cause },
    );

  const images = new Set<Image>();
  const findings = { memoryBytes: 0, shaders: 0, framesChecked: 0 };
  let largest: { frame: number; estimate: MemoryEstimate } | undefined;
  const deadline = performance.now() + SAMPLING_MS;
  for (const frame of coarseToFine(frames)) {
    const estimate = estimateMemory(await scene.frame(frame));
    if (estimate.least > MEMORY_LIMIT) throw tooLarge(frame, estimate);
    for (const image of estimate.images) images.add(image);
    if (!largest || estimate.most > largest.estimate.most) largest = { frame, estimate };
    findings.memoryBytes = Math.max(findings.memoryBytes, estimate.typical + estimate.compileBytes);
    findings.shaders = Math.max(findings.shaders, estimate.shaders);
    findings.framesChecked++;
    const isFarFromLimit = largest.estimate.most < MEMORY_LIMIT / 2;
    if (isFarFromLimit && findings.framesChecked > 2 && performance.now() > deadline) break;
  }

  if (largest && largest.estimate.most > MEMORY_LIMIT) {
    const tracer = new Tracer({ threads: usableThreads() });
    try {
      await tracer.load(scene, largest.frame);
    } catch (error) {
      throw error instanceof OutOfMemory ? tooLarge(largest.frame, largest.estimate, error) : error;
    } finally {
      await tracer.close();
    }
    for (const image of largest.estimate.images) images.delete(image);
  }
  // Only decoding finds a texture that is cut short.
  for (const image of images) await image.decode();
  return findings;
}

/** Each frame once: the first, the last, and then by repeated halving, so that stopping early leaves even gaps. */
function* coarseToFine(frames: number[]): Generator<number> {
  const last = frames.length - 1;
  yield* last > 0 ? [frames[0], frames[last]] : frames;
  for (let step = 2 ** (32 - Math.clz32(last)); step > 1; step /= 2) {
    for (let index = step / 2; index < last; index += step) yield frames[index];
  }
}
