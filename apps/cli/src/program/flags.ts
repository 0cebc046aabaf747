// The options that several commands share, and the types in which their values arrive.
import type { Command } from "commander";
import type { Rect } from "@rayfarm/core/tile";
import type { Overrides } from "@rayfarm/scene";
import * as values from "./values.js";

export interface JsonFlag {
  json?: boolean;
}

export interface OutputFlags extends JsonFlag {
  output?: string[];
  half?: boolean;
  bitDepth?: 8 | 16;
  quality?: number;
}

export interface SceneFlags extends OutputFlags, Omit<Overrides, "width" | "height" | "view" | "camera" | "variant"> {
  view?: string[];
  camera?: string[];
  variant?: string[];
  size?: string;
  frames?: string;
  region?: Rect;
  bucket?: number;
}

export const JSON_OPTION = ["--json", "print the result as one JSON value"] as const;
export const THREADS_OPTION = [
  "--threads <n>",
  "threads to trace on (default: every processor)",
  values.threads,
] as const;
export const FRAMES_OPTION = ["--frames <list>", "such as 7, 1-240, 1-240x2, 3,5-10 or all"] as const;

export function addOutputOptions(command: Command, { required }: { required: boolean }): void {
  const output = command
    .createOption(
      "-o, --output <file>",
      ".png, .jpg, .webp, .exr, .mp4, .mov, .mkv, .webm or .gif; #### is the frame number, {name} the input's name and " +
        "{dir} its folder's; also {view}, {camera} and {variant}; may repeat",
    )
    .argParser(values.repeated)
    .makeOptionMandatory(required);
  command
    .optionsGroup("Output:")
    .addOption(output)
    .option("--bit-depth <bits>", "of PNG: 8 or 16 (default: 8)", values.bitDepth)
    .option("--quality <n>", "of JPEG and WebP: 1 to 100 (default: 90)", values.whole(1, 100))
    .option("--half", "store EXR colours as 16-bit floats")
    .option(...JSON_OPTION);
}

export function addJobOptions(command: Command): void {
  command
    .option("--priority <n>", "1 to 100; higher goes first (default: 50)", values.priority)
    .option("--keep <duration>", "remove the job from the farm this long after it ends, such as 7d", values.duration)
    .option("--notify <url>", "post the job there when it ends, if the farm allows that address");
}

export function addBlenderOptions(command: Command): void {
  command
    .optionsGroup("Blender files:")
    .option("--view-layer <name>", "render this view layer (default: the first that is switched on)")
    .option("--allow-scripts", "run the file's own Python; only for files that you trust");
}

export function addSceneOptions(command: Command): void {
  command
    .optionsGroup("Picture (these override the scene):")
    .option("--size <WxH>", "in pixels, such as 1920x1080")
    .option("--samples <n>", "per pixel", values.decimal)
    .option(
      "--noise <error>",
      "sample adaptively: the relative error accepted at 64 samples, such as 0.02",
      values.decimal,
    )
    .option("--no-noise", "give every pixel all its samples, whatever the scene says")
    .option("--guiding", "learn where light comes from (default: where that pays)")
    .option("--no-guiding", "never guide paths")
    .option("--denoise", "filter out the noise that is left")
    .option("--no-denoise", "leave the noise in, whatever the scene says")
    .option("--max-bounces <n>", "0 is direct light only", values.decimal)
    .option("--seed <n>", "another seed gives other noise", values.decimal)
    .option("--environment <file>", "light the scene with an .hdr or .exr map")
    .option("--allow-missing", "render without the files that are missing, with a warning")
    .option(
      "--view <side>",
      "frame it from front, back, left, right, top, three-quarter, or AZIMUTH,ELEVATION; may repeat",
      values.repeated,
    )
    .option("--camera <name>", "look through this camera of the model or .blend, or all; may repeat", values.repeated)
    .option("--margin <share>", "of a framed picture, left free on each side (default: 0.07)", values.decimal)
    .option("--up <axis>", "the model's up axis: y or z")
    .option("--ground", "stand it on a ground that shows only its shadow")
    .option("--studio", "ignore the model's own cameras and lights")
    .option("--variant <name>", "one of a glTF file's material variants, or all; may repeat", values.repeated)
    .option("--tone-map <name>", "clamp, max-to-one, neutral or agx")
    .option("--exposure <stops>", "a number, or auto", values.exposure)
    .option("--transparent", "make the background transparent")
    .option("--background <color>", "lay a colour such as '#fff' behind the picture, after tone mapping")
    .option("--passes", "add albedo, normal, depth, object id and sample count to EXR")
    .option(
      "--pass <name>",
      "add to EXR: cryptomatte, components, light-groups, motion or position; may repeat",
      values.repeated,
    )
    .option("--region <x,y,w,h>", "render only this crop, in pixels from the top left", values.region)
    .option("--fps <n>", "frames a second", values.decimal)
    .option("--clip <name>", "the glTF animation to play: a name, a number, all or none")
    .option("--shutter <share>", "motion blur: the share of a frame that is exposed, 0 to 1", values.decimal)
    .option("--bucket <pixels>", "the side of a unit of work; it changes no pixel", values.whole(1, 32_768));
  addBlenderOptions(command);
}
