import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { connection } from "../farm/connection.js";
import { IconButton, Prose } from "./basics.js";

const MOST_NOTICES = 4;
const notices = signal<string[]>([]);

/** Shows why something that the user asked for failed, if it does. The line stays until it is dismissed. */
export function report(work: Promise<unknown>): void {
  work.catch(({ message }: Error) => {
    if (connection.value === "signed-out") return;
    dismiss(message);
    notices.value = [...notices.value, message].slice(-MOST_NOTICES);
  });
}

function dismiss(notice: string): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function Notices(): JSX.Element {
  return (
    <>
      {notices.value.map((notice) => (
        <div key={notice} class="notice" role="alert" data-tone="bad">
          <Prose text={notice} />
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
        </div>
      ))}
    </>
  );
}
