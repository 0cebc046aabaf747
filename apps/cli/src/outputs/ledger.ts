// Remembers, in each output folder, what its files were rendered from. Pictures cannot carry that themselves, as equal
// pictures must be equal files. An entry counts only while the file still has its hash, so losing or tearing a ledger
// costs a render and never keeps a wrong frame.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ignoreMissing } from "../errors.js";
import { writeAtomically } from "./atomic.js";

/** One JSON entry to a line; a file's last entry counts. */
const LEDGER_FILE = ".rayfarm-ledger";

export interface LedgerEntry {
  file: string;
  /** Absent for a video. */
  frame?: number;
  /** Stands for all that the file's bytes depend on. */
  recipe: string;
  sha256: string;
  /** The farm's job that it came from. */
  job?: string;
}

/** Each is read once, however many of a catalogue's models share its folder. */
const ledgers = new Map<string, Promise<Map<string, LedgerEntry>>>();

/** By file name, as they stood before this process wrote anything there. */
export function entriesIn(folder: string): Promise<Map<string, LedgerEntry>> {
  const entries = ledgers.get(folder) ?? readLedger(join(folder, LEDGER_FILE));
  ledgers.set(folder, entries);
  return entries;
}

/** The entry of the file at `path`, if that file is whole and was made from `recipe`. */
export async function vouchFor(path: string, recipe: string): Promise<LedgerEntry | undefined> {
  const entry = (await entriesIn(dirname(path))).get(basename(path));
  if (entry?.recipe !== recipe) return undefined;
  return entry.sha256 === (await hashFile(path).catch(ignoreMissing)) ? entry : undefined;
}

/** Enters the file at `partial`, which is about to become `path`. */
export async function enter(
  path: string,
  partial: string,
  origin: Omit<LedgerEntry, "file" | "sha256">,
): Promise<void> {
  const entry = { file: basename(path), ...origin, sha256: await hashFile(partial) };
  await appendFile(join(dirname(path), LEDGER_FILE), lineOf(entry));
}

async function readLedger(path: string): Promise<Map<string, LedgerEntry>> {
  const lines = (await readFile(path, "utf8").catch(ignoreMissing))?.split("\n").filter(Boolean) ?? [];
  const entries = new Map(lines.flatMap(parseLine).map((entry) => [entry.file, entry]));
  if (lines.length > 2 * entries.size) {
    await writeAtomically(path, (partial) => writeFile(partial, [...entries.values()].map(lineOf).join("")));
  }
  return entries;
}

/** The line break comes first, so that a torn line does not spoil the next. */
function lineOf(entry: LedgerEntry): string {
  return `\n${JSON.stringify(entry)}`;
}

function parseLine(line: string): LedgerEntry[] {
  try {
    const entry = JSON.parse(line) as LedgerEntry;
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
