import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, expect, test } from "vitest";
import { encodeVideo } from "./video.js";

const GREEN = [39, 203, 63];

const folder = mkdtempSync(join(tmpdir(), "rayfarm-video-"));
afterAll(() => rmSync(folder, { recursive: true }));

const frame = join(folder, "frame.png");
const png = new PNG({ width: 16, height: 16 });
writeFileSync(frame, PNG.sync.write(Object.assign(png, { data: png.data.fill(Buffer.of(...GREEN, 255)) })));

function probe(path: string, entries: string) {
  return JSON.parse(execFileSync("ffprobe", ["-v", "error", "-of", "json", "-show_entries", entries, path]).toString());
}

test.each([
  ["mov", "srgb", "iec61966-2-1"],
  ["mov", "linear", "linear"],
  ["mp4", "srgb", "iec61966-2-1"],
  ["mkv", "linear", "linear"],
  ["webm", "linear", "linear"],
] as const)("%s of %s frames is tagged, and decodes to their colour", async (type, transfer, tag) => {
  const path = join(folder, `${transfer}.${type}`);
  await encodeVideo(path, type, { frames: [frame], fps: 24, transparent: false, transfer });
  const keys = "color_space,color_primaries,color_transfer";
  const tags = { color_space: "bt709", color_primaries: "bt709", color_transfer: tag };
  expect(probe(path, `stream=${keys}:frame=${keys}`)).toMatchObject({ streams: [tags], frames: [tags] });
  const pixels = execFileSync("ffmpeg", ["-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]);
  GREEN.forEach((code, channel) => expect(Math.abs(pixels[channel] - code)).toBeLessThanOrEqual(3));
});

test.each([30, 60, 240])(
  "a GIF of half a second at %i fps lasts that long, with no delay that players stretch",
  async (fps) => {
    const path = join(folder, "a.gif");
    await encodeVideo(path, "gif", { frames: Array(fps / 2).fill(frame), fps, transparent: false, transfer: "srgb" });
    const delays: number[] = probe(path, "packet=duration").packets.map(
      ({ duration }: { duration: number }) => duration,
    );
    expect(Math.min(...delays)).toBeGreaterThanOrEqual(2);
    expect(Math.abs(delays.reduce((sum, delay) => sum + delay) - 50)).toBeLessThanOrEqual(1);
  },
);
