import { basename } from "node:path";
import { sourceFor, type ExportOptions, type Overrides, type SceneSource } from "@rayfarm/scene";
import { LocalProgress } from "./local-progress.js";

/** An input of a command. While Blender exports one, its progress is shown. */
export function openSource(input: string, overrides: Overrides, frames: ExportOptions["frames"]): Promise<SceneSource> {
  const progress = new LocalProgress(1);
  const onExport = (done: number, total: number): void =>
    progress.wait(basename(input), total > 1 ? `exporting frame ${done + 1} of ${total}` : "exporting with Blender");
  return sourceFor(input, overrides, { frames, onExport });
}
