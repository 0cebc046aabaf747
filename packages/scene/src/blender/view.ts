/** Has Blender pass a lattice of colours through its colour management, and keeps the result as a .cube file. */
import type { SceneDescription } from "../description/schema.js";
import type { Store } from "./cache.js";
import type { ViewSettings } from "./dump.js";

/** Takes scene-linear RGBA to what the display shows. */
export type BakeView = (pixels: Float32Array, width: number, height: number) => Promise<Float32Array>;

const SIDE = 65;
const STOPS: [number, number] = [-13, 8];

export async function outputOf(
  view: ViewSettings,
  bake: BakeView,
  store: Store,
): Promise<NonNullable<SceneDescription["output"]>> {
  const isPlain = view.view_transform === "Standard" && view.look === "None" && view.display === "sRGB";
  if (isPlain && view.gamma === 1 && !view.curves && !view.use_white_balance)
    return { toneMap: "clamp", exposure: view.exposure };

  const levels = Array.from(
    { length: SIDE },
    (_, i) => 2 ** (STOPS[0] + ((STOPS[1] - STOPS[0]) * i) / (SIDE - 1) - view.exposure),
  );
  const lattice = new Float32Array(4 * SIDE ** 3).map((_, i) =>
    i % 4 === 3 ? 1 : levels[Math.floor((i >> 2) / SIDE ** (i % 4)) % SIDE],
  );
  const shown = await bake(lattice, SIDE * SIDE, SIDE);
  const rows = Array.from({ length: SIDE ** 3 }, (_, i) =>
    [0, 1, 2].map((channel) => shown[4 * i + channel].toFixed(4)).join(" "),
  );
  const file = store.put(`LUT_3D_SIZE ${SIDE}\n${rows.join("\n")}\n`, ".cube");
  return { lut: { file, log2: [STOPS[0] - view.exposure, STOPS[1] - view.exposure] } };
}
