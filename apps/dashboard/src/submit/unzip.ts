import type { DroppedFile } from "./dropped-files.js";

export const isZip = ({ path }: DroppedFile): boolean => /\.zip$/i.test(path);

/** A zip's files, with `folder` before their paths. */
export function unzip({ path, content }: DroppedFile, folder: string): Promise<DroppedFile[]> {
  const thread = new Worker(new URL("./unzip-thread.ts", import.meta.url), { type: "module" });
  return new Promise<DroppedFile[]>((resolve, reject) => {
    thread.onmessage = ({ data }: MessageEvent<DroppedFile[] | string>) => {
      if (typeof data === "string") reject(new Error(`${path} ${data}`));
      else resolve(data.map((file) => ({ ...file, path: folder + file.path })));
    };
    thread.onerror = () => reject(new Error(`${path} was not unpacked. Reload the page, and drop it again.`));
    thread.postMessage(content);
  }).finally(() => thread.terminate());
}
