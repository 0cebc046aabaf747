import { Upload } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty } from "../parts/basics.js";
import { droppedFiles } from "./dropped-files.js";
import { renderFiles } from "./submit-dialog.js";

/** Takes files, folders and zips that are dropped anywhere on the page. */
export function DropZone(): JSX.Element | null {
  /** Entering an element comes before leaving the last one, so this is 0 only outside the page. */
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", act?: (data: DataTransfer) => void): void => {
      const listen = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer);
      };
      addEventListener(type, listen, { signal: listening.signal });
    };
    on("dragover");
    on("dragenter", () => setDepth((old) => old + 1));
    on("dragleave", () => setDepth((old) => Math.max(0, old - 1)));
    on("drop", (data) => {
      setDepth(0);
      renderFiles(droppedFiles(data));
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
