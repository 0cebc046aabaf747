import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { FarmClient, Job, Rect } from "@rayfarm/protocol/client";
import type { RenderSettings, SceneOutline, SceneSource } from "@rayfarm/scene";
import { printable } from "@rayfarm/scene/error";
import { ignoreMissing } from "../errors.js";

/** Names each file that would leave this machine without lying in the folder of the model or scene that was given. */
export async function outsideFileWarnings(outline: SceneOutline, source: SceneSource): Promise<string[]> {
  const [entry, ...others]: SceneOutline["files"] =
    source.exportedFrom?.paths.map((path) => ({ name: path, path })) ?? outline.files;
  const label = entry.path ?? entry.name;
  const folder = await realpath(dirname(label));
  const warnings = [];
  for (const file of others) {
    if (file.path === undefined || file.name === source.overrides.environment) continue;
    // An export also lists the files that it looked for in vain.
    const path = await realpath(file.path).catch(ignoreMissing);
    if (path === undefined) continue;
    const route = relative(folder, path);
    if (!file.outside && !isAbsolute(route) && route.split(sep)[0] !== "..") continue;
    warnings.push(printable(`${label} uses ${path}, from outside the model's folder. It is sent to the farm too.`));
  }
  return warnings;
}

/** What the farm found on opening the scene, less what `outline` says already. The farm knows files by name only. */
export function newWarnings({ settings }: Job, outline?: Pick<SceneOutline, "files" | "warnings">): string[] {
  const byName = (warning: string): string =>
    outline?.files.reduce((text, { name, path }) => (path ? text.replaceAll(path, () => name) : text), warning) ??
    warning;
  const known = new Set(outline?.warnings.flatMap((warning) => [warning, byName(warning)]));
  return settings?.warnings.filter((warning) => !known.has(warning)) ?? [];
}

/** For a job that has just been submitted. The farm itself knows its size only once a worker has opened it. */
export async function lackOfRoomWarnings(
  client: FarmClient,
  job: Job,
  render: RenderSettings,
  region?: Rect,
): Promise<string[]> {
  if (job.state === "done") return [];
  const [{ bytesToRender, roomWarnings }, { disk, load }] = await Promise.all([
    import("@rayfarm/render/room"),
    client.status(),
  ]);
  const own = bytesToRender(render, region, job.frameCount - job.framesDone, load.workers);
  if (own + disk.neededBytes <= disk.freeBytes) return [];
  // It may have been opened by now, and then counts among what is needed.
  const others = disk.neededBytes - ((await client.job(job.id)).settings ? own : 0);
  return roomWarnings(job.name, { own, others: Math.max(0, others), free: disk.freeBytes + disk.sumsBytes });
}
