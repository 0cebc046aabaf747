import { connectToFarm } from "../farm/connection.js";
import type { JsonFlag } from "../program/flags.js";
import { oneLine } from "../terminal/format.js";
import { printResult } from "../terminal/print.js";

export async function run(id: string, flags: JsonFlag): Promise<void> {
  const client = await connectToFarm();
  printResult(flags, await client.remove(id), (job) => oneLine(`${job.id} (${job.name}): removed`));
}
