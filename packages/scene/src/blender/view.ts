/** Has Blender pass a lattice of colours through its colour management, and keeps the result as a .cube file. */
import type { SceneDescription } from "../description/schema.js";
import { exp2 } from "../math/index.js";
import type { Store } from "./cache.js";
import type { ViewSettings } from "./dump.js";

/** Takes scene-linear RGBA to what the display shows. */
export type BakeView = (pixels: Float32Array, width: number, height: number) => Promise<Float32Array>;

/** Exposed light from 2 to the first power to 2 to the second: from what any gamma leaves black to AgX's last stop. */
const STOPS = [-17, 13] as const;
const TICKS_PER_STOP = 12;

/**
 * The lattice's 64 steps, as counts of them and their lengths in ticks. They are finest in the middle tones, and one
 * ends at 1, where Standard clips. For Filmic, AgX and their looks, 99% of colours are then within 1.5 levels of 255.
 */
const STEPS = [
  [2, 24],
  [5, 12],
  [12, 4],
  [32, 3],
  [8, 6],
  [5, 12],
].flatMap(([count, ticks]) => Array<number>(count).fill(ticks));
const SIDE = STEPS.length + 1;

export async function outputOf(
  view: ViewSettings,
  bake: BakeView,
  store: Pick<Store, "put">,
): Promise<NonNullable<SceneDescription["output"]>> {
  const isPlain = view.view_transform === "Standard" && view.look === "None" && view.display === "sRGB";
  if (isPlain && view.gamma === 1 && !view.curves && !view.use_white_balance)
    return { toneMap: "clamp", exposure: view.exposure };

  // The exposure is baked in, since Blender applies its curves first.
  const log2: [number, number] = [STOPS[0] - view.exposure, STOPS[1] - view.exposure];
  let ticks = 0;
  const levels = [0, ...STEPS.map((step) => exp2(log2[0] + (ticks += step) / TICKS_PER_STOP))];
  const lattice = new Float32Array(4 * SIDE * SIDE * SIDE);
  let next = 0;
  for (const blue of levels)
    for (const green of levels) for (const red of levels) lattice.set([red, green, blue, 1], 4 * next++);
  const shown = await bake(lattice, SIDE * SIDE, SIDE);

  // The 1D table takes even ticks to the lattice's uneven steps.
  const places = STEPS.flatMap((step, i) =>
    Array.from({ length: step }, (_, tick) => (i + tick / step) / STEPS.length),
  );
  const shaper = [...places, 1].map((place) => Array<string>(3).fill(place.toFixed(7)).join(" "));
  const decimals = Array.from({ length: 10_001 }, (_, i) => String(i / 10_000));
  const decimal = (index: number): string => decimals[Math.round(shown[index] * 10_000)];
  const rows = Array.from({ length: next }, (_, i) => `${decimal(4 * i)} ${decimal(4 * i + 1)} ${decimal(4 * i + 2)}`);
  const lines = [`LUT_1D_SIZE ${shaper.length}`, `LUT_3D_SIZE ${SIDE}`, ...shaper, rows.join("\n"), ""];
  return { lut: { file: store.put(lines.join("\n"), ".cube"), log2 } };
}
