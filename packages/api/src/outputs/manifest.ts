// The output manifest: what the files of one folder were rendered from. Pictures cannot carry that themselves, as equal
// pictures must be equal files. An entry counts only while the file still has its hash, so a lost or torn manifest
// costs a render and never keeps a wrong frame.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Blankness } from "@rayfarm/image";
import { ignoreMissing } from "../errors.js";
import { writeAtomically } from "./atomic.js";

/** One JSON entry to a line; a file's last entry counts. */
const MANIFEST_FILE = ".rayfarm-ledger";

export interface ManifestEntry {
  file: string;
  /** Absent for a video. */
  frame?: number;
  /** Stands for all that the file's bytes depend on. */
  recipe: string;
  /** The same for the frame's own content, which stays as it is when another frame is edited. */
  content?: string;
  sha256: string;
  /** The farm's job that it came from. */
  job?: string;
  /** What making it warned of, to be said again when it is kept. */
  warnings?: string[];
  blanks?: [frame: number, blankness: Blankness][];
}

/** Each is read once, however many of a catalogue's models share its folder. */
const manifests = new Map<string, Promise<Map<string, ManifestEntry>>>();

/** By file name, as they stood before this process wrote anything there. */
export function entriesIn(folder: string): Promise<Map<string, ManifestEntry>> {
  const entries = manifests.get(folder) ?? readManifest(join(folder, MANIFEST_FILE));
  manifests.set(folder, entries);
  return entries;
}

/** The entry of the file at `path`, if that file is whole and was made from this recipe or content. */
export async function verifiedEntry(path: string, origin: string): Promise<ManifestEntry | undefined> {
  const entry = (await entriesIn(dirname(path))).get(basename(path));
  if (!entry || (entry.recipe !== origin && entry.content !== origin)) return undefined;
  return entry.sha256 === (await hashFile(path).catch(ignoreMissing)) ? entry : undefined;
}

/** Lists the file at `partial`, which is about to become `path`. */
export async function append(
  path: string,
  partial: string,
  origin: Omit<ManifestEntry, "file" | "sha256">,
): Promise<void> {
  const entry = { file: basename(path), ...origin, sha256: await hashFile(partial) };
  await appendFile(join(dirname(path), MANIFEST_FILE), lineOf(entry));
}

async function readManifest(path: string): Promise<Map<string, ManifestEntry>> {
  const lines = (await readFile(path, "utf8").catch(ignoreMissing))?.split("\n").filter(Boolean) ?? [];
  const entries = new Map(lines.flatMap(parseLine).map((entry) => [entry.file, entry]));
  if (lines.length > 2 * entries.size) {
    await writeAtomically(path, (partial) => writeFile(partial, [...entries.values()].map(lineOf).join("")));
  }
  return entries;
}

/** The line break comes first, so that a torn line does not spoil the next. */
function lineOf(entry: ManifestEntry): string {
  return `\n${JSON.stringify(entry)}`;
}

function parseLine(line: string): ManifestEntry[] {
  try {
    const entry = JSON.parse(line) as ManifestEntry;
    return typeof entry.file === "string" ? [entry] : [];
  } catch {
    return [];
  }
}

export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

export function hashValue(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
