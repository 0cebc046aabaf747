import type { Rect } from "@rayfarm/core/tile";
import type { Blankness } from "@rayfarm/image";
import { FarmError, type FarmClient, type Job } from "@rayfarm/protocol/client";
import { connect } from "@rayfarm/protocol/node";
import type { Overrides } from "@rayfarm/scene";
import { download } from "./farm/download.js";
import { farmUrl, findToken } from "./farm/home.js";
import { whyIncomplete } from "./farm/incomplete.js";
import { newWarnings } from "./farm/warnings.js";
import { writeAtomically } from "./outputs/atomic.js";
import { packScene } from "./packed-scene.js";
import { callOnce } from "./process/session.js";
import { formatOf } from "./save-format.js";
import type { SaveOptions } from "./save-options.js";
import type { SceneInput } from "./scene-input.js";

export interface SubmitOptions extends Overrides {
  /** Default: RAYFARM_URL, or else this machine's port 7400. */
  url?: string;
  /** Default: RAYFARM_TOKEN, or else the token of this user's `rayfarm up`. */
  token?: string;
  name?: string;
  /** 1 to 100; higher goes first. Default: 50. */
  priority?: number;
  /** Default: those that the scene lists. */
  frames?: number[];
  region?: Rect;
  /** Has the farm remove the job this long after it has ended. By default it stays. */
  keepSeconds?: number;
  /** A URL that the farm posts the job to when it ends. Its operator must have allowed it. */
  notify?: string;
  /** Ends the upload and every later call on the job. The farm goes on rendering. */
  signal?: AbortSignal;
}

/** Of a longer job, `wait` judges so many frames, evenly spread. */
const JUDGED_FRAMES = 48;

/** Its calls wait out a restart of the coordinator. */
export interface FarmJob {
  id: string;
  /** One line each: what is wrong with the scene. `wait` adds why pictures are empty or black, if they are. */
  warnings: string[];
  status(): Promise<Job>;
  /** Resolves once every frame is done. If the job fails or is cancelled, it rejects with a `FarmError`. */
  wait(options?: { onProgress?: (share: number, job: Job) => void }): Promise<Job>;
  /** Downloads a finished frame, by default the first, as .png, .exr, .jpg or .webp. */
  save(path: string, options?: SaveOptions & { frame?: number }): Promise<void>;
  cancel(): Promise<Job>;
}

/** Sends a scene to a farm, with those of its files that the farm lacks. The same scene again is the same job. */
export async function submit(scene: SceneInput, options: SubmitOptions = {}): Promise<FarmJob> {
  const {
    url = farmUrl(),
    token,
    name,
    priority,
    frames: wanted,
    region,
    keepSeconds,
    notify,
    signal,
    ...overrides
  } = options;
  const { request, blobs } = await packScene(scene, overrides);
  const farm = { url, token: token ?? (await findToken("user", url)) };
  const job = { name, priority, frames: wanted, region, keepSeconds, notify };
  const { id, frames, files, warnings } = (
    await callOnce("submit", { ...request, frames: wanted, farm, job }, { blobs, signal })
  ).result;
  const client = connect({ ...farm, signal });
  // A client waits out a restart only once the farm has answered it.
  await client.job(id);
  return {
    id,
    warnings,
    status: () => client.job(id),
    async wait(waitOptions) {
      const done = await wait(client, id, waitOptions?.onProgress);
      const found = [...newWarnings(done, { files, warnings }), ...(await blankFrameWarnings(client, done, frames))];
      warnings.push(...found.filter((warning) => !warnings.includes(warning)));
      return { ...done, warnings };
    },
    async save(path, { frame = frames[0], ...saveOptions } = {}) {
      const format = formatOf(path, saveOptions);
      await writeAtomically(path, (partial) => download(client, id, frame, format, partial));
    },
    cancel: () => client.act(id, "cancel"),
  };
}

async function wait(client: FarmClient, id: string, onProgress?: (share: number, job: Job) => void): Promise<Job> {
  let job = await client.job(id);
  for await (job of client.follow(id)) onProgress?.(job.progress, job);
  if (job.state !== "done") throw new FarmError("broken", whyIncomplete(job));
  return job;
}

async function blankFrameWarnings(client: FarmClient, job: Job, frames: number[]): Promise<string[]> {
  const { blankWarnings } = await import("@rayfarm/render/blank");
  const blanks = new Map<number, Blankness>();
  const step = Math.ceil(frames.length / JUDGED_FRAMES);
  for (const frame of frames.filter((_, index) => index % step === 0)) {
    const { blankness } = await client.blankness(job.id, frame);
    if (blankness) blanks.set(frame, blankness);
  }
  return job.settings ? blankWarnings(blanks, { label: job.name, frames, output: job.settings.output }) : [];
}
