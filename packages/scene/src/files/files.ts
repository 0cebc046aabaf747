import { posix } from "node:path";
import { SceneError } from "../error.js";
import type { Overrides } from "../settings.js";
import { foldName, placesToSearch, type Reference } from "./search.js";

/** Where a scene's files come from. Names are keys: they may hold `..` or start with `/`, so never open one. */
export interface Files {
  /** Whether the file exists. Once found, it can be read by its name. */
  find(reference: Reference): Promise<boolean>;
  read(name: string): Promise<Uint8Array>;
  /** Where the file lies, if it is on this machine's disk. */
  path(name: string): string | undefined;
  /** Whether it was found outside the folder of the model or scene file that asked for it. */
  isOutside?(name: string): boolean;
}

export interface SceneSource {
  /** The name of the scene file or bare model. */
  entry: string;
  files: Files;
  /** Their `environment` is a name in `files`. */
  overrides: Overrides;
  /** Set if the files are in the export cache. */
  exportedFrom?: {
    /** The .blend, and what it reads or lacks. */
    paths: string[];
    /** Stands for their contents, whichever frames were exported. */
    identity: string;
    /** Of the .blend. An export holds only the one that it is seen through. */
    cameras: string[];
    warnings: string[];
  };
}

/**
 * The files of a job: these names and nothing else. They are those that `inspectScene` listed, or paths from the
 * entry's folder, among which a file is looked for as it would be on a disk.
 */
export function storedFiles(names: Iterable<string>, read: (name: string) => Promise<Uint8Array>): Files {
  const given = new Set(names);
  const byFoldedName = new Map([...given].map((name) => [foldName(name), name]));
  /** From the name that a file goes by to the one that it was given under. */
  const found = new Map([...given].map((name) => [name, name]));
  const folderOf = (name: string): string => posix.dirname(found.get(name) ?? name);
  return {
    async find(reference) {
      if (found.has(reference.name)) return true;
      const match = placesToSearch(reference, folderOf, posix)
        .map((place) => (given.has(place) ? place : byFoldedName.get(foldName(place))))
        .find((name) => name !== undefined);
      if (match !== undefined) found.set(reference.name, match);
      return match !== undefined;
    },
    async read(name) {
      const match = found.get(name);
      if (match === undefined) throw new SceneError(`${name} is not among the job's files.`);
      return read(match);
    },
    path: () => undefined,
  };
}
