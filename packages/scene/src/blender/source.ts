/** A file that Blender reads, as an ordinary scene in the export cache. Blender runs only for what the cache lacks. */
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { framedFrames } from "../assembly/snapshots.js";
import { SceneError } from "../error.js";
import type { Files, SceneSource } from "../files/files.js";
import { localSource } from "../files/local.js";
import { parseFrames } from "../frame-list.js";
import { overridesSchema, type Overrides } from "../settings.js";
import { validate } from "../text/validate.js";
import { CacheEntry, hashOf, hashPath, stampOf, statOf, trimCache } from "./cache.js";
import { InputStates, type FindingsRecord } from "./findings.js";
import { locateBlender } from "./locate.js";
import { pythonFolder } from "./python.js";
import { assemble, FILE_RECORD, frameRecordName, identityOf, type FileRecord, type FrameRecord } from "./records.js";

export interface ExportOptions {
  /** `all` is the file's frame range. Default: `current`. */
  frames?: readonly number[] | "all" | "current";
  signal?: AbortSignal;
  /** Called only if Blender has to run. */
  onExport?: (framesDone: number, frames: number) => void;
}

export async function exportedSource(path: string, given: Overrides, options: ExportOptions): Promise<SceneSource> {
  const {
    camera,
    viewLayer,
    allowScripts = false,
    ...overrides
  } = validate(overridesSchema, { value: given, place: () => "Options" });
  const stamp = stampOf(path);
  if (!statOf(path)?.isFile()) throw new SceneError(`${path} ${statOf(path) ? "is not a file" : "does not exist"}.`);
  const program = locateBlender(path);
  const hash = await hashPath(path);
  // Paths in the file start from its folder, and a new build of Blender replaces the program.
  const place = [resolve(path), realpathSync(program), stampOf(program), process.env.OCIO];
  const inStudio = overrides.studio ?? overrides.turntable !== undefined;
  const withMotion = overrides.pass?.includes("motion") ?? false;
  const choices = [hash, exporterVersion(), camera, viewLayer, allowScripts, inStudio, withMotion];
  const entry = new CacheEntry([...place, ...choices], JSON.stringify([place, camera, viewLayer]));

  const states = new InputStates();
  const current = async <Found extends FindingsRecord>(name: string): Promise<Found | undefined> => {
    const record = entry.record<Found>(name);
    return record && (await states.areCurrent(record)) ? record : undefined;
  };
  const records = new Map<number, FrameRecord>();
  const missingFrames = async (file: FileRecord): Promise<number[]> => {
    const numbers = file.isStill ? [file.range.current] : neededFrames(file, options, overrides);
    for (const number of numbers.filter((each) => !records.has(each))) {
      const record = await current<FrameRecord>(frameRecordName(number));
      if (record?.file === identityOf(file)) records.set(number, record);
    }
    return numbers.filter((number) => !records.has(number));
  };

  let file = await current<FileRecord>(FILE_RECORD);
  if (!file || (await missingFrames(file)).length > 0) {
    options.onExport?.(0, 0);
    const { runExport } = await import("./export.js");
    const request = { path, stamp, program, entry, states, camera, viewLayer, inStudio, scripts: allowScripts };
    await runExport({ ...request, withMotion, signal: options.signal, onFrame: options.onExport }, (found) => {
      records.clear();
      return missingFrames((file = found));
    });
    trimCache();
    if (!file || (await missingFrames(file)).length > 0)
      throw new SceneError(`${path} changed while it was being read. Run the command again.`);
  }

  const { isStill, range } = file;
  const frames = new Map(
    neededFrames(file, options, overrides).map((number) => [
      number,
      records.get(isStill ? range.current : number) as FrameRecord,
    ]),
  );
  const all = [file, ...records.values()];
  const warnings = [...new Set(all.flatMap((record) => record.warnings)), ...reportMissing(path, all, overrides)];
  const description = assemble(file, frames, wantedFrames(file, options, overrides), entry);
  const scene = localSource(entry.path(entry.put(JSON.stringify(description), ".json")), overrides);
  const inputs = new Map(all.flatMap((record) => Object.entries(record.inputs)));
  return {
    ...renamed(scene, `${basename(path)}.json`),
    exportedFrom: {
      paths: [path, ...inputs.keys()],
      identity: hashOf(JSON.stringify([choices, file.blender, [...inputs.values()].map((input) => input.hash)])),
      cameras: file.cameras,
      warnings,
    },
  };
}

function wantedFrames(
  { range }: FileRecord,
  { frames = "current" }: ExportOptions,
  { turntable, clip }: Overrides,
): number[] {
  // A turntable's frames are those of its turn.
  const choice = turntable === undefined ? frames : clip === undefined ? "current" : "all";
  if (choice === "all")
    return parseFrames(`${range.start}-${Math.max(range.start, range.end)}x${Math.max(range.step, 1)}`);
  return choice === "current" || choice.length === 0 ? [range.current] : parseFrames(choice.join());
}

/** Framing and metering go by certain frames, whichever are asked for. */
function neededFrames(file: FileRecord, options: ExportOptions, overrides: Overrides): number[] {
  const { start, end } = file.range;
  const extra =
    file.isFramed || overrides.view !== undefined
      ? framedFrames(start, end)
      : overrides.exposure === "auto"
        ? [start]
        : [];
  return [...new Set([...wantedFrames(file, options, overrides), ...extra])].sort((a, b) => a - b);
}

function reportMissing(path: string, records: FindingsRecord[], { allowMissing }: Overrides): string[] {
  const missing = [...new Map(records.flatMap((record) => Object.entries(record.missing)))].map(
    ([file, user]) => `${file} (${user})`,
  );
  if (allowMissing || missing.length === 0) return missing.map((line) => `Rendered without ${line}.`);
  throw new SceneError(
    `${path}: ${missing.length === 1 ? "a file is" : `${missing.length} files are`} missing. In Blender, use File > External Data > ` +
      `Find Missing Files and save; or add --allow-missing to render without.${missing
        .slice(0, 20)
        .map((line) => `\n  ${line}`)
        .join("")}`,
  );
}

/** The scene file goes by the name of what it was exported from, and not by its hash. */
function renamed({ entry, files, overrides }: SceneSource, name: string): SceneSource {
  const own = (asked: string): string => (asked === name ? entry : asked);
  const wrapped: Files = {
    find: (reference) => files.find({ ...reference, from: own(reference.from) }),
    read: (asked) => files.read(own(asked)),
    path: (asked) => files.path(own(asked)),
  };
  return { entry: name, files: wrapped, overrides };
}

/** The hash of the code that exports. In the bundle, this module's file names those that it imports by their hashes. */
function exporterVersion(): string {
  const folder = join(pythonFolder("exporter"), "rayfarm_exporter");
  const files = readdirSync(folder).flatMap((name) => (name.endsWith(".py") ? join(folder, name) : []));
  return hashOf(Buffer.concat([...files.sort(), fileURLToPath(import.meta.url)].map((file) => readFileSync(file))));
}
