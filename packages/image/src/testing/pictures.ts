import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pictureChannelsOf } from "@rayfarm/core/tile";
import { onTestFinished } from "vitest";
import {
  pictureOf,
  rectOf,
  stitch,
  writeImage,
  type ImageFormat,
  type DisplayTransform,
  type Picture,
} from "../index.js";

export const PLAIN: DisplayTransform = { toneMap: "clamp", exposure: 0, transfer: "srgb" };

export function paint(
  settings: Partial<Picture["settings"]> & { width: number; height: number },
  value: (x: number, y: number, channel: number) => number,
): Picture {
  const whole = { transparent: false, passes: false, denoise: false, ...settings };
  const count = pictureChannelsOf(whole).length;
  const film = stitch(rectOf(whole), count);
  film.pixels.forEach((_, i) => {
    const pixel = Math.floor(i / count);
    film.pixels[i] = value(pixel % whole.width, Math.floor(pixel / whole.width), i % count);
  });
  return pictureOf({ settings: whole }, film);
}

/** From 0 to 1, with flat patches between noisy ones. */
export function speckle(x: number, y: number, channel: number): number {
  const hash = Math.imul(Math.imul(x * 7919 + y * 104729 + channel, 0x9e3779b1) >>> 7, 0x85ebca6b) >>> 8;
  return (x >> 4) % 2 === 0 ? hash / 0x1000000 : 0.25;
}

export async function written(picture: Picture, format: ImageFormat) {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-image-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "picture");
  await writeImage(path, picture, format);
  return { path, bytes: await readFile(path) };
}
