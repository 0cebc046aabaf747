import { isCatalogue } from "@rayfarm/api/views";
import { renderLocally, type LocalFlags } from "../batch/local.js";
import { conclude } from "../batch/outcomes.js";
import { viewListsOf } from "../batch/shots.js";

export async function run(scenes: string[], flags: LocalFlags & { watch?: boolean }): Promise<void> {
  if (flags.watch) await (await import("../batch/watch.js")).watch(scenes, flags);
  else conclude(await renderLocally(scenes, flags), { ...flags, asList: isCatalogue(viewListsOf(flags)) });
}
