import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished } from "vitest";
import type { Frame, Instance, Mesh, PbrMaterial, Vector } from "../frame.js";
import { localSource, openScene, SceneError, storedFiles, type Overrides } from "../index.js";
import { cross, subtract, transformPoint } from "../math/index.js";

export type FileSet = Record<string, string | Uint8Array | object>;

const bytesOf = (contents: FileSet[string]) =>
  contents instanceof Uint8Array
    ? contents
    : Buffer.from(typeof contents === "string" ? contents : JSON.stringify(contents));

/** Writes the files into a folder that is removed after the test, and gives the folder. */
export function writeFiles(files: FileSet): string {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-scene-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytesOf(contents));
  }
  return folder;
}

/** Opens the first of the files from the disk. */
export const openFromDisk = (files: FileSet, overrides?: Overrides) =>
  openScene(localSource(join(writeFiles(files), Object.keys(files)[0]), overrides));

/** Opens the first of the files from memory, as a worker does. */
export const open = (files: FileSet, overrides: Overrides = {}) =>
  openScene({
    entry: Object.keys(files)[0],
    files: storedFiles(Object.keys(files), async (name) => bytesOf(files[name])),
    overrides,
  });

export const firstFrame = async (files: FileSet, overrides?: Overrides) => (await open(files, overrides)).frame(1);

/** The message of the `SceneError` that is expected. */
export async function refusal(attempt: Promise<unknown>): Promise<string> {
  const error = await attempt.then(
    () => "no error",
    (thrown: unknown) => thrown,
  );
  expect(error).toBeInstanceOf(SceneError);
  return (error as SceneError).message;
}

export const meshOf = (frame: Frame, instance = 0, part = 0) => frame.instances[instance].parts[part].shape as Mesh;
export const pbrOf = (frame: Frame, instance = 0, part = 0) =>
  frame.instances[instance].parts[part].material as PbrMaterial;

/** The corners of an instance's triangles, in world space. */
export function cornersOf({ parts, transform }: Instance): Vector[] {
  return parts.flatMap(({ shape }) => {
    const { positions: p, indices } = shape as Mesh;
    return [...indices].map((i) => transformPoint(transform, [p[3 * i], p[3 * i + 1], p[3 * i + 2]]));
  });
}

/** Each triangle's normal times its area. */
export function areasOf(instance: Instance): number[][] {
  const corners = cornersOf(instance);
  return corners.flatMap((a, i) =>
    i % 3 ? [] : [cross(subtract(corners[i + 1], a), subtract(corners[i + 2], a)).map((x) => x / 2 + 0)],
  );
}

/** For `toEqual`: these numbers, however nested, to five decimals. */
export const near = (value: number | readonly unknown[]): unknown =>
  typeof value === "number" ? expect.closeTo(value, 5) : value.map((item) => near(item as number));

export const png = (pixels: number[], width = 1, channels: 1 | 2 | 3 | 4 = 3) =>
  sharp(Uint8Array.from(pixels), { raw: { width, height: pixels.length / width / channels, channels } })
    .png()
    .toBuffer();

export const TRIANGLE_OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
