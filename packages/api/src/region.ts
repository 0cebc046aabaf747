import type { Rect } from "@rayfarm/core/tile";
import type { SceneOutline } from "@rayfarm/scene";
import { UsageError } from "./errors.js";

export function checkRegion({ x, y, width, height }: Rect, picture: SceneOutline["render"], scene: string): void {
  const isWhole = [x, y, width - 1, height - 1].every((value) => Number.isInteger(value) && value >= 0);
  if (isWhole && x + width <= picture.width && y + height <= picture.height) return;
  throw new UsageError(
    `The region ${x},${y},${width},${height} does not fit the ${picture.width}x${picture.height} picture of ` +
      `${scene}. It is X,Y,WIDTH,HEIGHT in whole pixels from the top left.`,
  );
}
