import { totalmem } from "node:os";
import { estimateMemory } from "@rayfarm/core";
import { pictureChannelsOf, type Rect } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import { SceneError, type Frame, type RenderSettings } from "@rayfarm/scene";

const GIB = 1024 * 1024 * 1024;

/** Within a container's limit. */
export const usableMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** About how large this process grows when it loads the frame. */
export function memoryToLoad(frame: Frame): number {
  const { typical, compileBytes } = estimateMemory(frame);
  return Math.round(process.memoryUsage.rss() + typical + compileBytes);
}

/** The system hands memory out as it is written, so a picture that cannot fit would be killed hours into its render. */
export function checkPictureFits(settings: RenderSettings, region?: Rect, usable = usableMemory()): void {
  const bytes = areaOf(region ?? settings) * pictureChannelsOf(settings).length * 4;
  if (bytes <= usable) return;
  throw new SceneError(
    `The picture needs ${(bytes / GIB).toFixed(1)} GiB of memory, and this machine has ${(usable / GIB).toFixed(1)}. ` +
      "Render it in regions, or on a farm, which keeps frames on disk.",
  );
}
