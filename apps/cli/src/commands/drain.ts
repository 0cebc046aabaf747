import { connectToFarm } from "../farm/connection.js";
import { workerTable } from "../farm/views.js";
import type { JsonFlag } from "../program/flags.js";
import { printResult } from "../terminal/print.js";

export async function run(worker: string, flags: JsonFlag): Promise<void> {
  const client = await connectToFarm();
  printResult(flags, await client.drain(worker), (workers) => workerTable(workers).join("\n"));
}
