// What can be found wrong with outputs before anything is rendered.
import { existsSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Size } from "@rayfarm/image";
import { whyTooLarge } from "@rayfarm/image/limits";
import { UsageError } from "../errors.js";
import { partialPathIn, systemReasonOf } from "./atomic.js";
import {
  isVideo,
  parsePattern,
  stillFormatOf,
  type FormatOptions,
  type OutputNames,
  type Pattern,
} from "./patterns.js";

export interface OutputClaim {
  /** As the user named it. */
  input: string;
  reads: string[];
  writes: string[];
  names?: OutputNames;
}

/** Reads the `-o` options, and refuses what would make no difference to them or lacks its encoder. */
export async function checkedPatterns(
  flags: FormatOptions & { output?: string[]; passes?: boolean; pass?: string[] },
): Promise<Pattern[]> {
  const patterns = [...new Set(flags.output)].map(parsePattern);
  const needs = (option: string, given: unknown, type: string): void => {
    if (given && !patterns.some((pattern) => pattern.type === type)) {
      throw new UsageError(`${option} applies to .${type} files, and no output is one. Add -o FILE.${type}.`);
    }
  };
  needs("--half", flags.half, "exr");
  needs("--bit-depth", flags.bitDepth === 16, "png");
  needs("--passes", flags.passes && patterns.length > 0, "exr");
  needs("--pass", flags.pass && patterns.length > 0, "exr");
  if (flags.quality !== undefined && !patterns.some((pattern) => "quality" in stillFormatOf(pattern, flags))) {
    throw new UsageError("--quality applies to .jpg and .webp files, and no output is one.");
  }
  const videos = patterns.filter(isVideo);
  if (videos.length > 0) await (await import("./video.js")).checkEncoders(videos);
  return patterns;
}

export function checkPictureSize(patterns: Pattern[], size: Size): void {
  for (const { type, text } of patterns) {
    const misfit = whyTooLarge(type, size);
    if (misfit) throw new UsageError(`Cannot write ${text}. ${misfit}`);
  }
}

export function checkOutputs(claims: OutputClaim[]): void {
  const inputs = new Set(claims.flatMap(({ reads }) => reads.map(identity)));
  const writers = new Map<string, OutputClaim>();
  const folders = new Set<string>();
  for (const claim of claims) {
    for (const path of claim.writes) {
      const file = identity(path);
      const rival = writers.get(file);
      if (rival === claim) throw new UsageError(`Two outputs of ${claim.input} would both be written to ${path}.`);
      if (rival) {
        throw new UsageError(
          `${rival.input} and ${claim.input} would both be written to ${path}. ${adviceFor(rival, claim)}`,
        );
      }
      if (inputs.has(file)) throw new UsageError(`The output ${path} would replace a file of the scene.`);
      writers.set(file, claim);
      checkWritable(path, folders);
    }
  }
}

function adviceFor(a: OutputClaim, b: OutputClaim): string {
  const key = (["name", "dir", "variant", "view"] as const).find((each) => a.names?.[each] !== b.names?.[each]);
  if (key === undefined) return "No placeholder tells them apart, so render them in separate commands.";
  return `Put ${key === "view" ? "{view} or {camera}" : `{${key}}`} in the output.`;
}

/** The path with its links followed, as far as it exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? resolve(path) : join(realPath(dirname(path)), basename(path));
}

/** macOS and Windows take names that differ in letter case, or in how accents are encoded, for one. */
function identity(path: string): string {
  const folds = process.platform === "darwin" || process.platform === "win32";
  return folds ? realPath(path).normalize().toLowerCase() : realPath(path);
}

/** Only writing shows whether a folder can be written. Folders that do not exist yet are not made here. */
function checkWritable(path: string, provenFolders: Set<string>): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) throw new UsageError(`Cannot write ${path}: it is a folder or a device.`);
    if (provenFolders.has(dirname(path))) return;
    let folder = dirname(resolve(path));
    while (!statSync(folder, { throwIfNoEntry: false }) && folder !== dirname(folder)) folder = dirname(folder);
    const probe = partialPathIn(folder);
    writeFileSync(probe, "");
    rmSync(probe);
    provenFolders.add(dirname(path));
  } catch (cause) {
    const reason = systemReasonOf(cause);
    throw reason === undefined ? cause : new UsageError(`Cannot write ${path}: ${reason}.`, { cause });
  }
}
