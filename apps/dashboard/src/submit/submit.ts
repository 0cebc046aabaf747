import { signal, type Signal } from "@preact/signals";
import { browserTransport, FarmClient, FarmError, SAME_ORIGIN_HEADER } from "@rayfarm/protocol/client";
import type { Job, JobRequest, Transport } from "@rayfarm/protocol/client";
import { client } from "../farm/connection.js";
import { report } from "../parts/notices.js";
import { jobLink } from "../route.js";

export const SCENE_TYPES = [".glb", ".gltf", ".obj", ".ply", ".stl", ".json", ".yaml", ".yml"];

/** The farm checks a file's size before it is sent, if it is asked about one that it lacks. */
const UNKNOWN_HASH = "0".repeat(64);

interface Upload {
  name: string;
  share: Signal<number>;
  cancel(): void;
}

export const uploads = signal<Upload[]>([]);

/** Makes a job of each file, and opens it if it is the only one. */
export function submitFiles(files: File[], overrides?: JobRequest["overrides"]): void {
  for (const file of files) {
    report(
      submitFile(file, overrides).then((job) => {
        if (job) location.assign(files.length === 1 ? jobLink(job.id) : "#/");
      }),
    );
  }
}

/** Gives nothing if the user cancels. */
async function submitFile(file: File, overrides?: JobRequest["overrides"]): Promise<Job | undefined> {
  if (!SCENE_TYPES.some((type) => file.name.toLowerCase().endsWith(type))) {
    const fix = "Use a GLB, or `rayfarm submit` for a scene of several files.";
    throw new Error(`${file.name} is not a model or a scene file. ${fix}`);
  }
  const controller = new AbortController();
  const upload = { name: file.name, share: signal(0), cancel: () => controller.abort() };
  uploads.value = [...uploads.value, upload];
  try {
    await client.missingAssets([{ hash: UNKNOWN_HASH, bytes: file.size }]);
    const uploader = new FarmClient(withProgress(upload.share), { signal: controller.signal });
    return await uploader.submitFile(file, { overrides });
  } catch (cause) {
    if (controller.signal.aborted) return undefined;
    throw new Error(`${file.name} was not submitted. ${(cause as Error).message}`, { cause });
  } finally {
    uploads.value = uploads.value.filter((other) => other !== upload);
  }
}

/** Sends files with XMLHttpRequest, since fetch does not tell how far an upload has got. */
function withProgress(share: Signal<number>): Transport {
  return (request) => {
    const { method, path, headers, body, signal } = request;
    if (!(body instanceof Blob)) return browserTransport(request);
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const xhr = new XMLHttpRequest();
      async function* answer(): AsyncGenerator<Uint8Array> {
        yield new Uint8Array(xhr.response as ArrayBuffer);
      }
      xhr.open(method, path);
      xhr.responseType = "arraybuffer";
      for (const header of Object.entries({ ...headers, [SAME_ORIGIN_HEADER]: "1" })) xhr.setRequestHeader(...header);
      xhr.upload.onprogress = ({ loaded, total }) => (share.value = loaded / total);
      xhr.onload = () => resolve({ status: xhr.status, body: answer() });
      xhr.onerror = xhr.onabort = () => reject(new FarmError("unreachable", "The upload broke off."));
      signal?.addEventListener("abort", () => xhr.abort());
      xhr.send(body);
    });
  };
}
