import { extname } from "node:path";
import { UsageError } from "../errors.js";

const VIDEO_TYPES = ["mp4", "mov", "mkv", "webm", "gif"] as const;
const FILE_TYPES = ["png", "exr", ...VIDEO_TYPES] as const;

export type VideoType = (typeof VIDEO_TYPES)[number];

/** What `-o` was given. */
export interface Pattern<Type = (typeof FILE_TYPES)[number]> {
  text: string;
  type: Type;
}

export type StillFormat = { type: "png"; depth: 8 | 16 } | { type: "exr"; half: boolean };

export interface FormatOptions {
  half?: boolean;
  bitDepth?: 8 | 16;
}

/** One `#` is left alone, as in "take #2" or "C#". */
const FRAME_NUMBER = /#{2,}/;
const PLACEHOLDERS = /#{2,}|\{name\}/g;

export function parsePattern(text: string): Pattern {
  const type = FILE_TYPES.find((known) => extname(text).toLowerCase() === `.${known}` && !/[\\/]$/.test(text));
  if (!type) {
    const choices = FILE_TYPES.map((known) => `.${known}`).join(", ");
    throw new UsageError(`The output ${text} needs an extension that picks its format: ${choices}.`);
  }
  const pattern = { text, type };
  if (isVideo(pattern) && FRAME_NUMBER.test(text)) {
    throw new UsageError(`The video ${text} holds every frame, so its name takes no ####.`);
  }
  return pattern;
}

export function isVideo(pattern: Pattern): pattern is Pattern<VideoType> {
  return pattern.type !== "png" && pattern.type !== "exr";
}

export function stillFormatOf({ type }: Pattern, options: FormatOptions): StillFormat {
  return type === "exr" ? { type, half: options.half ?? false } : { type: "png", depth: options.bitDepth ?? 8 };
}

export function hasFrameNumber({ text }: Pattern): boolean {
  return FRAME_NUMBER.test(text);
}

/** Whether it names one picture outright, and no series. */
export function isPlainStill(pattern: Pattern): boolean {
  return !isVideo(pattern) && pattern.text.search(PLACEHOLDERS) < 0;
}

/** Without a frame, `####` stays as it is. */
export function expand({ text }: Pattern, name: string, frame?: number): string {
  return text.replace(PLACEHOLDERS, (found) =>
    found === "{name}" ? name : (frame?.toString().padStart(found.length, "0") ?? found),
  );
}

/** An input's base name without its extension, made safe as one step of a path. Jobs' names come from other people. */
export function nameOf(input: string): string {
  const file = input.replace(/^.*[\\/]/s, "");
  const name = file.replace(/(?<=.)\.(json|ya?ml|glb|gltf|obj|ply|stl|(blend|fbx|usd[acz]?|abc)(\.json)?)$/is, "");
  return /^\.*$/.test(name) ? "_" : name;
}
