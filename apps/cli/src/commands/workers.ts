import { connectToFarm } from "../farm/connection.js";
import { workerTable } from "../farm/views.js";
import type { JsonFlag } from "../program/flags.js";
import { printResult } from "../terminal/print.js";

export async function run(flags: JsonFlag): Promise<void> {
  const client = await connectToFarm();
  printResult(flags, await client.workers(), (workers) =>
    workers.length > 0 ? workerTable(workers).join("\n") : "No workers. Start one with `rayfarm worker`.",
  );
}
