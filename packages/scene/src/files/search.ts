// Where a file is looked for: on this machine's disk, and among files that were sent without having been looked for.
import { posix } from "node:path";

/** One file's mention of another. */
export interface Reference {
  /** The name that the file goes by. It follows from what the scene's files say, never from where they lie. */
  name: string;
  /** The name of the file that mentions it. */
  from: string;
  /** As written there, with forward slashes. */
  path: string;
  /** Set when a model is the one asking: its name, and a test that a file outside its folder must pass. */
  guard?: { model: string; vet: (bytes: Uint8Array) => Promise<boolean> };
}

/** Names match whatever their letter case and their way of writing accents, as on macOS. */
export const foldName = (name: string): string => name.normalize().toLowerCase();

/** Exporters write paths of the artist's machine, so a model's files are also looked for beside it. */
export function placesToSearch(
  { from, path, guard }: Reference,
  folderOf: (name: string) => string,
  { isAbsolute, join }: { isAbsolute: (path: string) => boolean; join: (...paths: string[]) => string },
): string[] {
  // On Windows, a mere look at //host/share would call that host.
  const places = guard && path.startsWith("//") ? [] : [isAbsolute(path) ? path : join(folderOf(from), path)];
  if (guard) {
    const [folder, file] = [folderOf(guard.model), posix.basename(path)];
    places.push(join(folder, path), join(folderOf(from), file), join(folder, file));
    places.push(join(folder, "textures", file), join(folder, "..", "textures", file));
  }
  return places;
}
