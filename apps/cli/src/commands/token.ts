import { UsageError } from "@rayfarm/api/errors";
import { localToken, TOKEN_VARIABLES } from "@rayfarm/api/farm/home";
import { homePath } from "@rayfarm/scene/home";
import { readToken } from "@rayfarm/protocol/node";
import { print } from "../terminal/print.js";

export async function run({ worker, data }: { worker?: boolean; data?: string }): Promise<void> {
  const role = worker ? "worker" : "user";
  const folder = data ?? homePath("data");
  const token = (data === undefined ? await localToken(role) : undefined) ?? (await readToken(folder, role));
  if (token === undefined) {
    throw new UsageError(
      `No coordinator has made a ${role} token in ${folder}. Name its folder with --data. ` +
        `One that was given ${TOKEN_VARIABLES[role]} makes none.`,
    );
  }
  print(token);
}
