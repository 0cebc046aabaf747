import { browserTransport, FarmClient, pictureFileName, picturePath } from "@rayfarm/protocol/client";
import type { Job, PictureQuery } from "@rayfarm/protocol/client";
import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { report } from "../parts/notices.js";
import { transfer } from "../parts/transfers.js";

const FORMATS: Record<string, PictureQuery> = {
  PNG: {},
  "PNG 16-bit": { bitDepth: 16 },
  EXR: { format: "exr" },
  "EXR half": { format: "exr", half: true },
};

/** Time for the browser to start saving. */
const BLOB_LIFE_MS = 60_000;

async function readBlob(body: AsyncIterable<Uint8Array>): Promise<Blob> {
  const parts: BlobPart[] = [];
  for await (const chunk of body) parts.push(chunk as Uint8Array<ArrayBuffer>);
  return new Blob(parts, { type: "application/octet-stream" });
}

/** The page fetches the file itself, since a link that fails tells the page nothing, and the user little. */
async function download(path: string, name: string): Promise<void> {
  const file = await transfer("download", name, ({ signal }) =>
    new FarmClient(browserTransport, { signal }).request(() => ({ method: "GET", path }), readBlob),
  );
  if (!file) return;
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MS);
}

/** `frame` is the one on show, if it is finished. */
export function Downloads({ job, frame }: { job: Job; frame?: number }): JSX.Element {
  const isAnimation = job.frameCount > 1;
  return (
    <section>
      <h2 class="heading">{isAnimation && frame !== undefined ? `Download frame ${frame}` : "Download"}</h2>
      {frame === undefined ? (
        <p class="muted">Pick a finished frame to download it.</p>
      ) : (
        <div class="downloads">
          {Object.entries(FORMATS).map(([text, query]) => {
            const [path, name] = [picturePath(job.id, frame, query), pictureFileName(job, frame, query.format)];
            const start = (event: Event): void => {
              event.preventDefault();
              report(download(path, name), `${name} was not downloaded.`);
            };
            return (
              <a key={text} class="button" href={path} download={name} onClick={start}>
                <Download /> {text}
              </a>
            );
          })}
        </div>
      )}
      {isAnimation && (
        <p class="muted">
          All frames, as a video:{" "}
          <code class="command">
            rayfarm get {job.id.slice(0, 8)} -o film.mp4{job.state !== "done" && " --wait"}
          </code>
        </p>
      )}
    </section>
  );
}
