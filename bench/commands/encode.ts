// Stitches and writes one noisy picture, in a process of its own so that the peak memory is the encoder's.
import { pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { planBuckets, stitch, writeImage, type ImageFormat, type Picture } from "@rayfarm/image";

export interface EncodeTask {
  path: string;
  settings: Picture["settings"];
  format: ImageFormat;
}

const BUCKET = 64;

const { path, settings, format } = JSON.parse(process.argv[2]) as EncodeTask;
const channelCount = pictureChannelsOf(settings).length;
const noise = Float32Array.from({ length: 2 * BUCKET * BUCKET * channelCount }, () => 0.4 + 0.1 * Math.random());

function bucketAt(rect: Rect): Tile {
  const start = Math.floor(Math.random() * BUCKET * BUCKET);
  return { rect, pixels: noise.subarray(start, start + rect.width * rect.height * channelCount) };
}

const read = (band: Rect): Tile => stitch(band, channelCount, [...planBuckets(band, BUCKET)].map(bucketAt));
const start = performance.now();
await writeImage(path, { settings, read }, format);
const seconds = Math.round(performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, "peak MiB": Math.round(process.resourceUsage().maxRSS / 1024) }));
