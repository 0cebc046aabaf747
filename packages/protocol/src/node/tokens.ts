import { readFile } from "node:fs/promises";
import { join } from "node:path";

export type Role = "user" | "worker";

/** A coordinator that is given no token for a role makes one, and keeps it in this file as one line. */
export function tokenFile(data: string, role: Role): string {
  return join(data, `${role}.token`);
}

/** The token that a coordinator made in this data folder, if it did. */
export async function readToken(data: string, role: Role): Promise<string | undefined> {
  try {
    return (await readFile(tokenFile(data, role), "utf8")).trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
