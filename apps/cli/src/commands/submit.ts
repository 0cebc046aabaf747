import { isCatalogue } from "@rayfarm/api/views";
import { renderOnFarm, type FarmFlags } from "../batch/farm.js";
import { conclude } from "../batch/outcomes.js";
import { viewListsOf } from "../batch/shots.js";
import { print } from "../terminal/print.js";

export async function run(scenes: string[], flags: FarmFlags): Promise<void> {
  const outcomes = await renderOnFarm(scenes, flags);
  if (!flags.output && !flags.json) for (const { job } of outcomes) if (job) print(job.id);
  conclude(outcomes, { ...flags, asList: isCatalogue(viewListsOf(flags)) });
}
