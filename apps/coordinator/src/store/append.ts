import { closeSync, constants, fdatasync, fstatSync, ftruncate, openSync, writev } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { syncFolder } from "./folder.js";

const [writeParts, syncData, truncate] = [promisify(writev), promisify(fdatasync), promisify(ftruncate)];

/** Only on Linux is a write with `O_DSYNC` as durable as one that `fdatasync` follows. */
const SYNCS_EACH_WRITE = process.platform === "linux";
const FLAGS = SYNCS_EACH_WRITE ? constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_DSYNC : "a";

/**
 * Appends all of the parts or none, so that they outlast a power cut, and gives the offset of the first. A trip to the
 * thread pool costs more than opening or closing a file, so only what waits for the disk makes one.
 */
export async function appendDurably(path: string, parts: Uint8Array[]): Promise<number> {
  const file = openSync(path, FLAGS, 0o600);
  try {
    const { size } = fstatSync(file);
    try {
      const { bytesWritten } = await writeParts(file, parts);
      if (bytesWritten < parts.reduce((sum, part) => sum + part.length, 0)) {
        throw Object.assign(new Error(`Only part of a bucket fitted in ${path}.`), { code: "ENOSPC" });
      }
      if (!SYNCS_EACH_WRITE) await syncData(file);
      if (size === 0) await syncFolder(dirname(path));
      return size;
    } catch (error) {
      await truncate(file, size).catch(() => {});
      throw error;
    }
  } finally {
    closeSync(file);
  }
}
