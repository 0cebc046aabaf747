import { open } from "node:fs/promises";
import type { DisplayTransform } from "./develop.js";
import { type Sink, writeExr } from "./exr/write.js";
import type { LossyFormat } from "./lossy.js";
import type { Picture } from "./picture.js";

type DisplayedFormat = { type: "png"; depth: 8 | 16 } | LossyFormat;
type ExrFormat = { type: "exr"; half: boolean };

/** What a user asks for. */
export type FileFormat = DisplayedFormat | ExrFormat;

export type ImageFormat = (DisplayedFormat & { display: DisplayTransform }) | ExrFormat;

/**
 * PNG and EXR hold a few rows in memory at a time. To make the file appear whole, write it under another name and
 * rename it.
 */
export async function writeImage(path: string, picture: Picture, format: ImageFormat): Promise<void> {
  const file = await open(path, "w");
  await encode(file, picture, format).finally(() => file.close());
}

/** The bytes that `writeImage` would write, in memory. */
export async function encodeImage(picture: Picture, format: ImageFormat): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  const sink: Sink = {
    writeFile: async (chunk) => chunks.push(chunk),
    write: async (bytes, start, length, position) => bytes.copy(chunks[0], position, start, start + length),
  };
  await encode(sink, picture, format);
  return chunks;
}

export async function encodePng(picture: Picture, display: DisplayTransform, depth: 8 | 16 = 8): Promise<Buffer> {
  return Buffer.concat(await encodeImage(picture, { type: "png", depth, display }));
}

async function encode(sink: Sink, picture: Picture, format: ImageFormat): Promise<void> {
  if (format.type === "exr") return writeExr(sink, picture, format);
  if (format.type !== "png") {
    const { encodeLossy } = await import("./lossy.js");
    await sink.writeFile(await encodeLossy(picture, format.display, format));
    return;
  }
  for await (const chunk of await pngChunks(picture, format.display, format.depth)) await sink.writeFile(chunk);
}

async function pngChunks(picture: Picture, display: DisplayTransform, depth: 8 | 16): Promise<AsyncIterable<Buffer>> {
  return (await import("./png.js")).pngChunks(picture, display, depth);
}
