import { statSync } from "node:fs";
import type { Rect } from "@rayfarm/core/tile";
import { VERSION } from "@rayfarm/protocol/version";
import { BUILD } from "@rayfarm/render/build";
import type { Files } from "@rayfarm/scene";
import { pathsOf, type Shot } from "./shots.js";

interface Finding {
  stamp: string;
  hash?: Promise<string>;
}

/** The views of one input share a load, so each is held to its files as the first one found them. */
const findings = new WeakMap<Files, Map<string, Finding>>();

/**
 * Finds which of a shot's files are missing or stale. Call the result once the scene's files have been read for
 * rendering: it throws if one changed in between, since new frames would then be filed under the old contents.
 */
export async function surveyShot({ source, outline, delivery }: Shot, region: Rect | undefined): Promise<() => void> {
  let stamps: [path: string, stamp: string][] = [];
  await delivery.survey(async () => {
    const { hashFile, hashValue } = await import("@rayfarm/api/outputs/manifest");
    const found = findings.get(source.files) ?? new Map<string, Finding>();
    findings.set(source.files, found);
    const findingOf = (path: string): Finding => {
      const finding = found.get(path) ?? { stamp: stampOf(path) };
      found.set(path, finding);
      return finding;
    };
    stamps = pathsOf(outline, source).map((path) => [path, findingOf(path).stamp]);
    const files = [];
    // An export's files depend on the frames that were asked for, and a kept frame does not.
    const own = source.exportedFrom
      ? outline.files.filter(({ name }) => name === source.overrides.environment)
      : outline.files;
    if (source.exportedFrom) files.push(source.exportedFrom.identity);
    for (const { name, path } of own) files.push([name, path && (await (findingOf(path).hash ??= hashFile(path)))]);
    return hashValue([VERSION, BUILD, source.entry, source.overrides, region, files]);
  });
  return () => {
    const changed = stamps.find(([path, stamp]) => stampOf(path) !== stamp);
    if (changed) throw new Error(`${changed[0]} changed while it was being read. Run the command again.`);
  };
}

/** Changes when the file is written, replaced or removed. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}
