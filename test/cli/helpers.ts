import { execFileSync } from "node:child_process";
import parseExr from "parse-exr";
import { PNG } from "pngjs";
import { onTestFinished } from "vitest";
import { CliSandbox } from "./sandbox.js";

const FLOAT_TYPE = 1015;

/** A sandbox that lasts for one test. */
export function sandboxWith(...args: ConstructorParameters<typeof CliSandbox>): CliSandbox {
  const sandbox = new CliSandbox(...args);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export function readPng(bytes: Buffer) {
  const png = PNG.sync.read(bytes);
  const at = (x: number, y: number) => [...png.data.subarray(4 * (y * png.width + x), 4 * (y * png.width + x + 1))];
  return Object.assign(png, { at });
}

/** RGB, from the top row down. */
export function readExr(bytes: Buffer): number[] {
  const { data, width, height } = parseExr(new Uint8Array(bytes).buffer, FLOAT_TYPE);
  const rows = Array.from({ length: height }, (_, y) => [...data.subarray(4 * y * width, 4 * (y + 1) * width)]);
  return rows.reverse().flatMap((row) => row.filter((_, i) => i % 4 < 3));
}

/** Each frame's RGBA. */
export function readVideo(path: string, width: number, height: number): Buffer[] {
  const decoder = path.endsWith(".webm") ? ["-c:v", "libvpx-vp9"] : [];
  const output = ["-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-"];
  const pixels = execFileSync("ffmpeg", ["-v", "error", ...decoder, "-i", path, ...output]);
  const length = 4 * width * height;
  return Array.from({ length: pixels.length / length }, (_, i) => pixels.subarray(i * length, (i + 1) * length));
}

export function meanDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return Array.from(a).reduce((sum, value, i) => sum + Math.abs(value - b[i]), 0) / a.length;
}
