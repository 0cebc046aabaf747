import { connectToFarm } from "../farm/connection.js";
import { jobLine } from "../farm/views.js";
import type { JsonFlag } from "../program/flags.js";
import { printResult } from "../terminal/print.js";

export async function run(id: string, priority: number, flags: JsonFlag): Promise<void> {
  const client = await connectToFarm();
  printResult(flags, await client.setPriority(id, priority), jobLine);
}
