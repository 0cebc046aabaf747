import type { Description } from "../description/schema.js";
import type { Frame } from "../frame.js";
import type { Materials } from "./materials.js";

export async function loadFog({ fog, materials: named }: Description, materials: Materials): Promise<Frame["fog"]> {
  if (!fog) return undefined;
  const { material: name, endless, ...keys } = fog;
  return { material: await materials.get(name === undefined ? { type: "volume", ...keys } : named[name]), endless };
}
