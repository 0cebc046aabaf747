import { VERSION, type JobSpec } from "@rayfarm/protocol";
import { sha256 } from "@rayfarm/protocol/worker";
import { HttpError } from "../http-error.js";

const ID_LENGTH = 12;

/** Puts a spec's lists in one order, and refuses one that contradicts itself. */
export function normalize({ entry, files, overrides, frames, region }: JobSpec): JobSpec {
  const names = new Set(files.map(({ name }) => name));
  if (names.size < files.length) throw new HttpError(400, "Two of the job's files have the same name.");
  if (!names.has(entry)) throw new HttpError(400, `The entry ${JSON.stringify(entry)} is not among the job's files.`);
  return {
    entry,
    files: files.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    overrides: overrides ?? {},
    frames: frames && ascending(frames),
    region,
  };
}

export function ascending(frames: readonly number[]): number[] {
  return [...new Set(frames)].sort((a, b) => a - b);
}

/**
 * Hashes all that a normalized spec's pictures depend on. The schemas have put its keys in one order.
 * Each user gets a job of their own to steer.
 */
export function identify({ frames, ...scene }: JobSpec, owner?: string): { id: string; sceneKey: string } {
  const sceneKey = sha256(JSON.stringify([VERSION, scene]));
  return { sceneKey, id: sha256(JSON.stringify([sceneKey, frames, owner])).slice(0, ID_LENGTH) };
}
