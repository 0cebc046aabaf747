// Turns what was dropped or picked into files with paths.
export interface DroppedFile {
  /** From where the drop starts, with forward slashes. */
  path: string;
  content: Blob;
}

/** As many as a job may have. */
const MOST_FILES = 50_000;

/** Hidden files, and the resource forks that macOS adds to a zip. */
export const isClutter = (path: string): boolean => /(^|\/)(\.[^./]|__MACOSX(\/|$))/.test(path);

export const pickedFiles = (files: Iterable<File>): DroppedFile[] =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, content: file }));

/** Call it during the drop event: a browser empties the transfer afterwards. */
export async function droppedFiles({ items }: DataTransfer): Promise<DroppedFile[]> {
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files: DroppedFile[] = [];
  for (const { entry, file } of dropped) {
    if (entry?.isDirectory) await addFolder(entry as FileSystemDirectoryEntry, entry.name, files);
    else if (file) files.push({ path: file.name, content: file });
  }
  return files;
}

async function addFolder(folder: FileSystemDirectoryEntry, path: string, files: DroppedFile[]): Promise<void> {
  const reader = folder.createReader();
  for (;;) {
    // Each call gives the next hundred or so.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return;
    const add = async (entry: FileSystemEntry): Promise<void> => {
      const inner = `${path}/${entry.name}`;
      if (entry.isDirectory) return addFolder(entry as FileSystemDirectoryEntry, inner, files);
      // One that cannot be read, such as a broken link, is reported as missing if the scene needs it.
      const content = await new Promise<File | undefined>((resolve) =>
        (entry as FileSystemFileEntry).file(resolve, () => resolve(undefined)),
      );
      if (content && files.push({ path: inner, content }) > MOST_FILES) {
        throw new Error(
          `The drop holds more than ${MOST_FILES.toLocaleString("en")} files. Drop the model's own folder.`,
        );
      }
    };
    await Promise.all(entries.filter(({ name }) => !isClutter(name)).map(add));
  }
}
