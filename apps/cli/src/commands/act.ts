// pause, resume, cancel and retry.
import type { Command } from "commander";
import type { JobAction } from "@rayfarm/protocol/node";
import { connectToFarm } from "../farm/connection.js";
import { jobLine } from "../farm/views.js";
import type { JsonFlag } from "../program/flags.js";
import { printResult } from "../terminal/print.js";

export async function run(id: string, flags: JsonFlag, command: Command): Promise<void> {
  const client = await connectToFarm();
  printResult(flags, await client.act(id, command.name() as JobAction), jobLine);
}
