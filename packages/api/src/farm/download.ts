import { writeFile } from "node:fs/promises";
import { downloadFrame, type FarmClient, type PictureQuery } from "@rayfarm/protocol/node";
import type { StillFormat } from "../outputs/patterns.js";

/** Starts the file over if the coordinator restarts meanwhile. */
export function download(
  client: FarmClient,
  job: string,
  frame: number,
  format: StillFormat,
  path: string,
): Promise<void> {
  const query: PictureQuery =
    format.type === "exr"
      ? { format: "exr", half: format.half }
      : format.type === "png"
        ? { format: "png", bitDepth: format.depth }
        : { format: format.type, quality: format.quality };
  return downloadFrame(client, { job, frame, ...query }, (chunks) => writeFile(path, chunks));
}
