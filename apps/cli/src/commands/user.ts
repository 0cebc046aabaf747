import { UsageError } from "@rayfarm/api/errors";
import type { User } from "@rayfarm/protocol";
import { connectToFarm } from "../farm/connection.js";
import type { JsonFlag } from "../program/flags.js";
import { table } from "../terminal/format.js";
import { printResult } from "../terminal/print.js";

function userTable(users: User[]): string {
  const rows = users.map(({ name, createdAt }) => [name, new Date(createdAt).toISOString().slice(0, 10)]);
  return table([["USER", "ADDED"], ...rows]).join("\n");
}

export async function run(action: string, name: string | undefined, flags: JsonFlag): Promise<void> {
  const client = await connectToFarm({ patienceMs: 0 });
  if (action === "list" && name === undefined) return printResult(flags, await client.users(), userTable);
  if (action === "add" && name !== undefined)
    return printResult(flags, await client.addUser(name), ({ token }) => token);
  if (action === "remove" && name !== undefined) {
    return printResult(flags, await client.removeUser(name), (user) => `Removed ${user.name}. Their jobs stay.`);
  }
  throw new UsageError("It should be `user add NAME`, `user list` or `user remove NAME`.");
}
