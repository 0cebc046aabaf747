import { homedir } from "node:os";
import { join } from "node:path";

/** A path within the folder of this user's data and caches. */
export function homePath(...steps: string[]): string {
  return join(process.env.RAYFARM_HOME || join(homedir(), ".rayfarm"), ...steps);
}
