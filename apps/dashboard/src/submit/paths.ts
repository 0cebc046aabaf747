// Paths within a drop, with forward slashes.
export const baseOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** With its last slash, if it has one. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** The way to `path` from the folder of the file `from`. */
export function pathFrom(from: string, path: string): string {
  const folder = folderOf(from);
  return path.startsWith(folder) ? path.slice(folder.length) : `../${pathFrom(folder.slice(0, -1), path)}`;
}
