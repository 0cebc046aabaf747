import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { SceneDescription } from "../description/schema.js";
import { asSceneError, SceneError } from "../error.js";
import { checkLimit, LIMITS } from "../limits.js";
import type { Overrides } from "../settings.js";
import { belongsTo } from "./containment.js";
import type { Files, SceneSource } from "./files.js";
import { foldName, placesToSearch, type Reference } from "./search.js";

/**
 * A scene on this machine: the path of a scene file or bare model, or a description whose paths start from the working
 * folder. The source's `entry` and `overrides` hold no path of this machine, so they can be sent to a farm.
 */
export function localSource(scene: string | SceneDescription, overrides: Overrides = {}): SceneSource {
  const files = new LocalFiles();
  const entry = typeof scene === "string" ? basename(scene) : "scene.json";
  if (typeof scene === "string") files.paths.set(entry, scene);
  else files.inMemory.set(entry, Buffer.from(JSON.stringify(scene, spellOutNonFinite)));
  if (typeof overrides.environment !== "string") return { entry, files, overrides };

  const environment = `--environment/${basename(overrides.environment)}`;
  files.paths.set(environment, overrides.environment);
  return { entry, files, overrides: { ...overrides, environment } };
}

/** JSON would turn NaN into null, and the message about it would mislead. */
function spellOutNonFinite(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

class LocalFiles implements Files {
  readonly paths = new Map<string, string>();
  readonly inMemory = new Map<string, Uint8Array>();
  private readonly outside = new Set<string>();

  isOutside(name: string): boolean {
    return this.outside.has(name);
  }

  path(name: string): string | undefined {
    return this.paths.get(name);
  }

  async read(name: string): Promise<Uint8Array> {
    const path = this.paths.get(name);
    const bytes = path === undefined ? this.inMemory.get(name) : await readWholeFile(path);
    if (!bytes) throw new SceneError(`${name} is not among the scene's files.`);
    return bytes;
  }

  async find(reference: Reference): Promise<boolean> {
    const path = this.paths.get(reference.name) ?? (await this.search(reference));
    if (path === undefined || !(await isFile(path))) return false;
    const { guard, name, from } = reference;
    const asker = guard?.model ?? from;
    const owner = this.paths.get(asker) ?? asker;
    if ((guard || !this.paths.has(name)) && !(await belongsTo(owner, path))) {
      this.outside.add(name);
      if (guard && !(await guard.vet(await readWholeFile(path)))) {
        throw new SceneError(
          `${this.path(reference.from)} names "${reference.path}", which is outside the model's folder or hidden. ` +
            "There a model may use only images and MTL files. If the file is the model's, copy it beside the model.",
        );
      }
    }
    this.paths.set(reference.name, path);
    return true;
  }

  private folderOf(name: string): string {
    return dirname(this.paths.get(name) ?? name);
  }

  private async search(reference: Reference): Promise<string | undefined> {
    for (const place of placesToSearch(reference, (name) => this.folderOf(name), { isAbsolute, join })) {
      const found = await spellAsOnDisk(place);
      if (found !== undefined && (await isFile(found))) return found;
    }
    return undefined;
  }
}

async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() === true;
}

/** Matches each part of the path by `foldName`. */
async function spellAsOnDisk(path: string): Promise<string | undefined> {
  if (await stat(path).catch(() => false)) return path;
  const folder = dirname(path) === path ? undefined : await spellAsOnDisk(dirname(path));
  if (folder === undefined) return undefined;
  const names = (await readdir(folder).catch((): string[] => [])).sort();
  const match =
    names.find((name) => name === basename(path)) ?? names.find((n) => foldName(n) === foldName(basename(path)));
  return match === undefined ? undefined : join(folder, match);
}

async function readWholeFile(path: string): Promise<Uint8Array> {
  try {
    const status = await stat(path);
    if (!status.isFile()) throw new SceneError(`${path} is not a file.`);
    checkLimit(path, status.size, "bytes", LIMITS.fileBytes);
    return await readFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw new SceneError(`${path} does not exist.`);
    throw asSceneError(`${path} cannot be read`, error);
  }
}
