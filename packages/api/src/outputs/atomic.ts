import { mkdirSync, rmSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { codeOf } from "../errors.js";

/** Names the machine, since a folder may be shared with others whose processes we cannot see. */
const PARTIAL_PREFIX = `.rayfarm-${hostname().replace(/\W/g, "_")}-`;

const WHOLLY = { recursive: true, force: true, maxRetries: 3 };

const partials = new Set<string>();
const preparedFolders = new Set<string>();
let partialCount = 0;

/**
 * The name of a hidden folder for a file that is being written. Once a folder is removed, a write that was already
 * under way cannot bring the file back.
 */
export function partialPathIn(folder: string): string {
  return join(folder, `${PARTIAL_PREFIX}${process.pid}-${partialCount++}.partial`);
}

/** Has `write` fill a hidden file, which then takes the name `path`. So `path` is whole at every moment. */
export async function writeAtomically(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  const partial = partialPathIn(dirname(path));
  partials.add(partial);
  try {
    await prepareFolder(dirname(path));
    mkdirSync(partial, { recursive: true });
    await write(join(partial, "file"));
    await rename(join(partial, "file"), path);
  } catch (cause) {
    const reason = systemReasonOf(cause);
    throw reason === undefined ? cause : new Error(`Cannot write ${path}: ${reason}.`, { cause });
  } finally {
    await rm(partial, WHOLLY).catch(() => {});
    partials.delete(partial);
  }
}

/** Such as "no space left on device", for an error from the operating system. */
export function systemReasonOf(error: unknown): string | undefined {
  const { errno } = error as NodeJS.ErrnoException;
  return errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
}

/** For a process that is about to end. */
export function removePartials(): void {
  for (const partial of partials) rmSync(partial, WHOLLY);
}

/** Makes the folder, and clears it of what was left by processes that were killed outright. */
async function prepareFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  if (preparedFolders.has(folder)) return;
  preparedFolders.add(folder);
  for (const file of await readdir(folder)) {
    if (file.startsWith(PARTIAL_PREFIX) && hasEnded(Number.parseInt(file.slice(PARTIAL_PREFIX.length)))) {
      await rm(join(folder, file), WHOLLY);
    }
  }
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
