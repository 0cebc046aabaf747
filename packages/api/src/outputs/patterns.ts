import { basename, dirname, extname, resolve } from "node:path";
import type { FileFormat } from "@rayfarm/image";
import { UsageError } from "../errors.js";
import type { ViewChoice } from "../views.js";

const VIDEO_TYPES = ["mp4", "mov", "mkv", "webm", "gif"] as const;
const FILE_TYPES = ["png", "exr", "jpg", "jpeg", "webp", ...VIDEO_TYPES] as const;

export type VideoType = (typeof VIDEO_TYPES)[number];

/** What `-o` was given. */
export interface Pattern<Type = (typeof FILE_TYPES)[number]> {
  text: string;
  type: Type;
}

export type StillFormat = FileFormat;

export interface FormatOptions {
  half?: boolean;
  bitDepth?: 8 | 16;
  quality?: number;
}

/** What the placeholders in braces become. Each is safe as one step of a path. */
export type OutputNames = { name: string } & Partial<Record<"dir" | keyof ViewChoice, string>>;

/** One `#` is left alone, as in "take #2" or "C#". */
const FRAME_NUMBER = /#{2,}/;
const PLACEHOLDERS = /#{2,}|\{(name|dir|view|camera|variant)\}/g;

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
  return (VIDEO_TYPES as readonly string[]).includes(pattern.type);
}

export function stillFormatOf({ type }: Pattern, options: FormatOptions): StillFormat {
  if (type === "jpg" || type === "jpeg" || type === "webp") {
    return { type: type === "webp" ? type : "jpeg", quality: options.quality };
  }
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
export function expand({ text }: Pattern, names: OutputNames, frame?: number): string {
  return text.replace(PLACEHOLDERS, (found, key?: keyof OutputNames) => {
    if (key === undefined) return frame?.toString().padStart(found.length, "0") ?? found;
    const name = names[key];
    if (name === undefined) throw new UsageError(`${found} is not known for a job. Take it out of ${text}.`);
    return name;
  });
}

/** A picture is seen from a view or from a camera, so either placeholder names the one that it has. */
export function outputNamesOf(input: string, { view, camera, variant }: ViewChoice): OutputNames {
  const viewpoint = pathStepOf(view ?? camera ?? "default");
  return {
    name: nameOf(input),
    dir: basename(dirname(resolve(input))) || "_",
    view: viewpoint,
    camera: viewpoint,
    variant: pathStepOf(variant ?? "default"),
  };
}

/** Leaves room in a file name of 255 bytes for the rest of the pattern. */
const MOST_NAME_BYTES = 100;

/** A name from inside a model, as a file's name that means the same on Linux, macOS and Windows, and is not hidden. */
function pathStepOf(name: string): string {
  const bytes = Buffer.from(name.replace(/[\\/:*?"<>|\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "_"));
  const short = new TextDecoder().decode(bytes.subarray(0, MOST_NAME_BYTES), { stream: true });
  return short.replace(/^[. ]|[. ]$|^$/g, "_").replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, "_");
}

/** An input's base name without its extension, made safe as one step of a path. Jobs' names come from other people. */
export function nameOf(input: string): string {
  const file = input.replace(/^.*[\\/]/s, "");
  const name = file.replace(/(?<=.)\.(json|ya?ml|glb|gltf|obj|ply|stl|(blend|fbx|usd[acz]?|abc)(\.json)?)$/is, "");
  return /^\.*$/.test(name) ? "_" : name;
}
