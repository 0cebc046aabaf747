import { open, writeFile } from "node:fs/promises";
import type { DisplayTransform } from "./develop.js";
import { writeExr } from "./exr/write.js";
import type { Picture } from "./picture.js";

export type ImageFormat = { type: "png"; depth: 8 | 16; display: DisplayTransform } | { type: "exr"; half: boolean };

/** Holds a few rows in memory at a time. To make the file appear whole, write it under another name and rename it. */
export async function writeImage(path: string, picture: Picture, format: ImageFormat): Promise<void> {
  const file = await open(path, "w");
  try {
    if (format.type === "exr") await writeExr(file, picture, format);
    else await writeFile(file, await pngChunks(picture, format.display, format.depth));
  } finally {
    await file.close();
  }
}

/** The bytes that `writeImage` would write, for small pictures such as previews. */
export async function encodePng(picture: Picture, display: DisplayTransform, depth: 8 | 16 = 8): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of await pngChunks(picture, display, depth)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

async function pngChunks(picture: Picture, display: DisplayTransform, depth: 8 | 16): Promise<AsyncIterable<Buffer>> {
  return (await import("./png.js")).pngChunks(picture, display, depth);
}
