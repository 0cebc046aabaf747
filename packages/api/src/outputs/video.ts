import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { codeOf, UsageError } from "../errors.js";
import type { Pattern, VideoType } from "./patterns.js";

interface VideoFormat {
  container: string;
  encoder: string;
  options: string;
  filters(transparent: boolean): string[];
}

/** Chroma at half size needs even sides. */
const EVEN_SIDES = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0";
const OVER_BLACK = ["format=gbrap", "premultiply=inplace=1"];
const TO_REC_709 = "scale=out_color_matrix=bt709:out_range=tv";
const COLOR_TAGS = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

const H264 = {
  encoder: "libx264",
  options: `-crf 17 ${COLOR_TAGS}`,
  filters: (transparent: boolean) => [...(transparent ? OVER_BLACK : []), EVEN_SIDES, TO_REC_709, "format=yuv420p"],
};

const FORMATS: Record<VideoType, VideoFormat> = {
  mp4: { ...H264, container: "mp4", options: `${H264.options} -movflags +faststart` },
  mkv: { ...H264, container: "matroska" },
  mov: {
    container: "mov",
    encoder: "prores_ks",
    options: `-profile:v 4444 ${COLOR_TAGS}`,
    filters: (transparent) => [TO_REC_709, `format=${transparent ? "yuva" : "yuv"}444p10le`],
  },
  webm: {
    container: "webm",
    encoder: "libvpx-vp9",
    options: `-crf 24 -b:v 0 ${COLOR_TAGS}`,
    filters: (transparent) => [EVEN_SIDES, TO_REC_709, `format=${transparent ? "yuva" : "yuv"}420p`],
  },
  gif: {
    container: "gif",
    encoder: "gif",
    options: "-loop 0",
    filters: () => ["split[frames][copy];[copy]palettegen[palette];[frames][palette]paletteuse"],
  },
};

export async function checkEncoders(videos: Pattern<VideoType>[]): Promise<void> {
  const { stdout } = await promisify(execFile)("ffmpeg", ["-hide_banner", "-encoders"]).catch((cause: unknown) => {
    const problem = codeOf(cause) === "ENOENT" ? "is not on PATH" : "does not run";
    const fix = "Install it (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg), or write ####.png.";
    throw new UsageError(`${videos[0].text} needs ffmpeg, which ${problem}. ${fix}`, { cause });
  });
  for (const video of videos) {
    const { encoder } = FORMATS[video.type];
    if (!stdout.includes(` ${encoder} `)) {
      throw new UsageError(`${video.text} needs the encoder ${encoder}, which the ffmpeg on PATH was built without.`);
    }
  }
}

export interface Footage {
  /** The paths of its PNG frames, in order. */
  frames: string[];
  fps: number;
  transparent: boolean;
}

/** Frames go through a pipe, since ffmpeg would read meaning into their names. */
export async function encodeVideo(path: string, type: VideoType, { frames, fps, transparent }: Footage): Promise<void> {
  const format = FORMATS[type];
  const input = `-v error -y -f image2pipe -c:v png -framerate ${fps} -i pipe:0`;
  const output = `-vf ${format.filters(transparent).join(",")} -c:v ${format.encoder} ${format.options}`;
  const words = `${input} ${output} -f ${format.container}`.split(" ");
  const ffmpeg = spawn("ffmpeg", [...words, `file:${resolve(path)}`], { stdio: ["pipe", "ignore", "pipe"] });
  // Left alone, it would finish a short video after we have gone.
  const stop = (): boolean => ffmpeg.kill("SIGKILL");
  process.once("exit", stop);

  const feeding = pipeline(async function* () {
    for (const frame of frames) yield* createReadStream(frame);
  }, ffmpeg.stdin);
  const [complaint] = await Promise.all([text(ffmpeg.stderr), once(ffmpeg, "close"), feeding.catch(() => {})]);
  process.off("exit", stop);
  if (ffmpeg.exitCode !== 0) throw new Error(`ffmpeg failed: ${complaint.trim().split("\n")[0] || ffmpeg.signalCode}`);
  await feeding;
}
