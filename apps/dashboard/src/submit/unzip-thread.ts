// A worker that is sent one zip, and answers with its files or with what is wrong.
import { strToU8, unzipSync, type UnzipFileInfo } from "fflate";
import { isClutter, type DroppedFile } from "./dropped-files.js";

/** It is unpacked in memory. */
const MOST_BYTES = 2 ** 31 - 1;
const TOO_LARGE = "holds more than 2 GB. Unpack it, and drop the folder.";

/** macOS writes names in UTF-8 without the flag that says so, and Windows may write backslashes. */
function pathOf(name: string): string {
  const asUtf8 = /[^\0-\xff]/.test(name) ? name : new TextDecoder().decode(strToU8(name, true));
  return (asUtf8.includes("\ufffd") ? name : asUtf8).replaceAll("\\", "/").replace(/^(\.?\/)+/, "");
}

async function unzip(zip: Blob): Promise<DroppedFile[] | string> {
  if (zip.size > MOST_BYTES) return TOO_LARGE;
  const bytes = new Uint8Array(await zip.arrayBuffer());
  const isWanted = ({ name }: UnzipFileInfo): boolean => !/[\\/]$/.test(name) && !isClutter(pathOf(name));
  let total = 0;
  const measure = ({ originalSize }: UnzipFileInfo): boolean => ((total += originalSize), false);
  unzipSync(bytes, { filter: measure });
  if (total > MOST_BYTES) return TOO_LARGE;
  return Object.entries(unzipSync(bytes, { filter: isWanted })).map(([name, data]) => ({
    path: pathOf(name),
    content: new Blob([data as Uint8Array<ArrayBuffer>]),
  }));
}

addEventListener("message", ({ data }: MessageEvent<Blob>) => {
  void unzip(data)
    .catch(() => "cannot be unpacked: it is damaged, or has a password. Unpack it yourself, and drop the folder.")
    .then((answer) => postMessage(answer));
});
