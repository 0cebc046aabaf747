import type { Blankness } from "@rayfarm/image";
import type { OutputSettings } from "@rayfarm/scene";
import { formatFrames } from "@rayfarm/scene/settings";

/** Below this many stops, a scene's own exposure is the likelier cause. */
const LOW_EXPOSURE = -3;

/** What a warning says about a set of pictures. */
export interface BlankSubject {
  /** The scene's or the job's name. */
  label: string;
  frames: number[];
  output: Pick<OutputSettings, "exposure">;
}

function causeOf(blankness: Blankness, { exposure }: BlankSubject["output"]): string {
  if (blankness === "empty") {
    return "empty: the camera sees next to nothing but the transparent background. Aim it at the objects, or bring it closer.";
  }
  if (exposure !== "auto" && exposure <= LOW_EXPOSURE) {
    return `nearly black: the exposure is ${exposure} stops. Try --exposure auto.`;
  }
  const ifFaint = exposure === "auto" ? "" : "If the lights are only faint, --exposure auto shows it. ";
  return (
    `nearly black: little or no light reaches the camera. ${ifFaint}` +
    "If there is no light, add one or --environment; if the camera or the lights are shut inside a shape, move them."
  );
}

/** One line for each kind, however many frames are of it. */
export function blankWarnings(
  blanks: ReadonlyMap<number, Blankness>,
  { label, frames, output }: BlankSubject,
): string[] {
  return (["empty", "black"] as const).flatMap((kind) => {
    const found = frames.filter((frame) => blanks.get(frame) === kind);
    if (found.length === 0) return [];
    const list = formatFrames(found).replace(/(?<=^.{40,}?),.*/, " and more");
    const which =
      frames.length === 1 ? "the picture is" : found.length === 1 ? `frame ${list} is` : `frames ${list} are`;
    return `${label}: ${which} ${causeOf(kind, output)}`;
  });
}
