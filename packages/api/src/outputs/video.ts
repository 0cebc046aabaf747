import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { OutputSettings } from "@rayfarm/scene";
import { codeOf, UsageError } from "../errors.js";
import type { Pattern, VideoType } from "./patterns.js";

interface VideoFormat {
  container: string;
  encoder: string;
  options: string;
  filters(footage: Footage): string[];
  /** The fastest that players show it. */
  mostFps?: number;
}

/** Chroma at half size needs even sides. */
const EVEN_SIDES = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0";
const OVER_BLACK = ["format=gbrap", "premultiply=inplace=1"];

/** ffmpeg's names for the transfer characteristics of ITU-T H.273. */
const TRANSFERS = { srgb: "iec61966-2-1", linear: "linear" };

/** Converts to Y'CbCr, and tags each frame: ProRes decoders believe the frame's own header over the container. */
function toRec709(pixelFormat: string, { transfer }: Footage): string[] {
  return [
    "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd",
    `format=${pixelFormat}`,
    `setparams=colorspace=bt709:color_primaries=bt709:color_trc=${TRANSFERS[transfer]}:range=tv`,
  ];
}

/** Before version 6, ffmpeg does not take the stream's tags from its frames. */
function streamTags({ transfer }: Footage): string {
  return `-colorspace bt709 -color_primaries bt709 -color_trc ${TRANSFERS[transfer]} -color_range tv`;
}

const H264 = {
  encoder: "libx264",
  options: "-crf 17",
  filters: (footage: Footage) => [
    ...(footage.transparent ? OVER_BLACK : []),
    EVEN_SIDES,
    ...toRec709("yuv420p", footage),
  ],
};

const FORMATS: Record<VideoType, VideoFormat> = {
  mp4: { ...H264, container: "mp4", options: `${H264.options} -movflags +faststart+write_colr` },
  mkv: { ...H264, container: "matroska" },
  mov: {
    container: "mov",
    encoder: "prores_ks",
    options: "-profile:v 4444 -movflags +write_colr",
    filters: (footage) => toRec709(footage.transparent ? "yuva444p10le" : "yuv444p10le", footage),
  },
  webm: {
    container: "webm",
    encoder: "libvpx-vp9",
    options: "-crf 24 -b:v 0",
    filters: (footage) => [EVEN_SIDES, ...toRec709(footage.transparent ? "yuva420p" : "yuv420p", footage)],
  },
  gif: {
    container: "gif",
    encoder: "gif",
    options: "-loop 0",
    filters: () => ["split[frames][copy];[copy]palettegen[palette];[frames][palette]paletteuse"],
    // Delays are in hundredths of a second, and players take one under 2 for 10.
    mostFps: 50,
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
  transfer: OutputSettings["transfer"];
}

/** Drops frames evenly, so that the footage lasts as long as before. */
function limitedTo(mostFps: number, footage: Footage): Footage {
  if (footage.fps <= mostFps) return footage;
  const { length } = footage.frames;
  const kept = Math.max(1, Math.round((length * mostFps) / footage.fps));
  const frames = Array.from({ length: kept }, (_, index) => footage.frames[Math.floor((index * length) / kept)]);
  return { ...footage, frames, fps: mostFps };
}

/** Frames go through a pipe, since ffmpeg would read meaning into their names. */
export async function encodeVideo(path: string, type: VideoType, footage: Footage): Promise<void> {
  const format = FORMATS[type];
  const { frames, fps } = limitedTo(format.mostFps ?? Infinity, footage);
  const input = `-v error -y -f image2pipe -c:v png -framerate ${fps} -i pipe:0`;
  const output = `-vf ${format.filters(footage).join(",")} -c:v ${format.encoder} ${format.options}`;
  const words = `${input} ${output} ${streamTags(footage)} -f ${format.container}`.split(" ");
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
