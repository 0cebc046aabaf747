import { browserTransport, FarmClient, FarmError, SAME_ORIGIN_HEADER } from "@rayfarm/protocol/client";
import type { Job, JobRequest, Transport } from "@rayfarm/protocol/client";
import { client, outlastingOutages } from "../farm/connection.js";
import type { TransferControl } from "../parts/transfers.js";
import type { DroppedScene } from "./find-scenes.js";
import { pathFrom } from "./paths.js";

/** The farm checks a file's size before it is sent, if it is asked about one that it lacks. */
const UNKNOWN_HASH = "0".repeat(64);

/** Of a browser's six connections, the page needs the others. */
const PARALLEL_UPLOADS = 3;

/** The hash of each file that has been sent, which a drop's other scenes then need not send. */
export type SentFiles = Map<Blob, string>;

/** Uploads a scene's files and creates its job. They are named as `rayfarm submit` names them. */
export async function uploadScene(
  { entry, files }: DroppedScene,
  options: Pick<JobRequest, "name" | "overrides">,
  sent: SentFiles,
  { share, signal }: TransferControl,
): Promise<Job> {
  const unsent = files.map(({ content }) => content).filter((content) => !sent.has(content));
  const totalBytes = unsent.reduce((sum, { size }) => sum + size, 0);
  const largest = unsent.reduce((most, { size }) => Math.max(most, size), 0);
  await outlastingOutages(signal, () => client.missingAssets([{ hash: UNKNOWN_HASH, bytes: largest }]));

  let sentBytes = 0;
  const sendRest = async (): Promise<void> => {
    for (let content; (content = unsent.shift());) {
      const body = content;
      let counted = 0;
      const transport = withProgress((bytes) => {
        sentBytes += bytes - counted;
        counted = bytes;
        share.value = sentBytes / Math.max(1, totalBytes);
      });
      const { hash } = await outlastingOutages(signal, () =>
        new FarmClient(transport, { signal }).uploadAsset(() => body),
      );
      sent.set(body, hash);
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, sendRest));

  const named = files.map(({ path, content }) => ({ name: pathFrom(entry.path, path), hash: sent.get(content) ?? "" }));
  return outlastingOutages(signal, () =>
    client.createJob({ ...options, entry: pathFrom(entry.path, entry.path), files: named }),
  );
}

/** Sends files with XMLHttpRequest, since fetch does not tell how far an upload has got. */
function withProgress(onSent: (bytes: number) => void): Transport {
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
      xhr.upload.onprogress = ({ loaded }) => onSent(loaded);
      xhr.onload = () => resolve({ status: xhr.status, body: answer() });
      xhr.onerror = xhr.onabort = () => reject(new FarmError("unreachable", "The upload broke off."));
      signal?.addEventListener("abort", () => xhr.abort());
      xhr.send(body);
    });
  };
}
