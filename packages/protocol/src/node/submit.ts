import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { SceneOutline, SceneSource } from "@rayfarm/scene";
import type { FarmClient } from "../client.js";
import type { Asset, Job, JobRequest } from "../job.js";
import { FarmError } from "../transport.js";

export interface SubmitOptions extends Omit<JobRequest, "entry" | "files" | "overrides"> {
  /** Counts only the files that the farm lacks. */
  onUpload?: (sentBytes: number, totalBytes: number) => void;
}

type Chunks = AsyncIterable<Uint8Array>;

export async function measure(chunks: Chunks): Promise<Asset> {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { hash: hash.digest("hex"), bytes };
}

/** Uploads those of the scene's files that the farm lacks, and creates the job. `files` is from `inspectScene`. */
export async function submitScene(
  client: FarmClient,
  source: SceneSource,
  files: SceneOutline["files"],
  { onUpload, ...options }: SubmitOptions = {},
): Promise<Job> {
  const uploads = new Map<string, { asset: Asset; open: () => Chunks }>();
  const manifest: JobRequest["files"] = [];
  for (const { name, path } of files) {
    const open = async function* (): Chunks {
      if (path === undefined) yield await source.files.read(name);
      else yield* createReadStream(path, { highWaterMark: 1 << 20 });
    };
    const asset = await measure(open());
    uploads.set(asset.hash, { asset, open });
    manifest.push({ name, hash: asset.hash });
  }

  const attempt = async (): Promise<Job> => {
    const lacking = new Set(await client.missingAssets([...uploads.values()].map(({ asset }) => asset)));
    const missing = [...uploads.values()].filter(({ asset }) => lacking.has(asset.hash));
    const totalBytes = missing.reduce((sum, { asset }) => sum + asset.bytes, 0);
    let sentBytes = 0;
    for (const { asset, open } of missing) {
      await client.uploadAsset(async function* () {
        let bytes = sentBytes;
        for await (const chunk of open()) {
          yield chunk;
          onUpload?.((bytes += chunk.length), totalBytes);
        }
      }, asset);
      sentBytes += asset.bytes;
    }
    return client.createJob({ ...options, entry: source.entry, overrides: source.overrides, files: manifest });
  };
  // Removing another job can take a shared file away between the question and the submission.
  return attempt().catch((error: unknown) => {
    if (error instanceof FarmError && error.status === 409) return attempt();
    throw error;
  });
}
