import { Upload, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty, IconButton, ProgressBar } from "../parts/basics.js";
import { renderFiles } from "./submit-dialog.js";
import { uploads } from "./submit.js";

/** Takes files that are dropped anywhere on the page. */
export function DropZone(): JSX.Element | null {
  /** Entering an element comes before leaving the last one, so this is 0 only outside the page. */
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", act?: (files: FileList) => void): void => {
      const listen = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer.files);
      };
      addEventListener(type, listen, { signal: listening.signal });
    };
    on("dragover");
    on("dragenter", () => setDepth((old) => old + 1));
    on("dragleave", () => setDepth((old) => Math.max(0, old - 1)));
    on("drop", (files) => {
      setDepth(0);
      renderFiles([...files]);
    });
    return () => listening.abort();
  }, []);
  if (depth === 0) return null;
  return (
    <div class="drop-zone">
      <Empty icon={Upload} title="Drop to render" />
    </div>
  );
}

export function Uploads(): JSX.Element {
  return (
    <>
      {uploads.value.map((upload) => (
        <div key={upload} class="notice">
          <div class="upload">
            <span class="clipped">Uploading {upload.name}</span>
            <ProgressBar share={upload.share.value} state="rendering" />
          </div>
          <IconButton icon={X} label="Cancel upload" onClick={() => upload.cancel()} />
        </div>
      ))}
    </>
  );
}
