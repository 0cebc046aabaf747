// Uploads and downloads in progress.
import { signal, type Signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { connection } from "../farm/connection.js";
import { IconButton, ProgressBar } from "./basics.js";

interface Transfer {
  direction: "upload" | "download";
  name: string;
  /** Undefined while it is not known. */
  share: Signal<number | undefined>;
  cancel(): void;
}

export interface TransferControl extends Pick<Transfer, "share"> {
  signal: AbortSignal;
}

export const transfers = signal<Transfer[]>([]);

const askBeforeLeaving = (event: Event): void => event.preventDefault();

// A page that always listened would be kept out of the browser's back/forward cache.
transfers.subscribe(({ length }) =>
  length > 0
    ? addEventListener("beforeunload", askBeforeLeaving)
    : removeEventListener("beforeunload", askBeforeLeaving),
);

/** Shows the work until it ends, and has the browser ask before leaving the page. Gives nothing if it is cancelled. */
export async function transfer<T>(
  direction: Transfer["direction"],
  name: string,
  work: (control: TransferControl) => Promise<T>,
): Promise<T | undefined> {
  const controller = new AbortController();
  const end = (): void => {
    controller.abort();
    transfers.value = transfers.value.filter((other) => other !== entry);
  };
  const entry: Transfer = { direction, name, share: signal(), cancel: end };
  transfers.value = [...transfers.value, entry];
  try {
    return await work({ share: entry.share, signal: controller.signal });
  } catch (error) {
    if (controller.signal.aborted) return undefined;
    throw error;
  } finally {
    end();
  }
}

export function Transfers(): JSX.Element {
  const verbs = { upload: connection.value === "lost" ? "Waiting to upload" : "Uploading", download: "Downloading" };
  return (
    <>
      {transfers.value.map((entry) => (
        <div key={entry} class="notice">
          <div class="transfer">
            <span class="clipped">
              {verbs[entry.direction]} {entry.name}
            </span>
            {entry.share.value !== undefined && <ProgressBar share={entry.share.value} state="rendering" />}
          </div>
          <IconButton icon={X} label={`Cancel ${entry.direction}`} onClick={() => entry.cancel()} />
        </div>
      ))}
    </>
  );
}
