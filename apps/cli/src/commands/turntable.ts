import type { FarmFlags } from "../batch/farm.js";
import type { LocalFlags } from "../batch/local.js";
import { conclude } from "../batch/outcomes.js";

type TurntableFlags = Omit<LocalFlags & FarmFlags, "frames"> & { frames: number; farm?: boolean };

export async function run(models: string[], { frames, farm, ...flags }: TurntableFlags): Promise<void> {
  const render = farm
    ? (await import("../batch/farm.js")).renderOnFarm
    : (await import("../batch/local.js")).renderLocally;
  conclude(await render(models, { ...flags, turntable: frames }), { ...flags, asList: true });
}
