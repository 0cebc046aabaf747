import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { connection, isOutage, onFarmEvent } from "../farm/connection.js";
import { IconButton, Prose } from "./basics.js";

const MOST_NOTICES = 4;

interface Notice {
  text: string;
  endsWithOutage: boolean;
}

const notices = signal<Notice[]>([]);

function dismiss(isDone: (notice: Notice) => boolean): void {
  if (notices.value.some(isDone)) notices.value = notices.value.filter((notice) => !isDone(notice));
}

onFarmEvent(({ type }) => type === "hello" && dismiss(({ endsWithOutage }) => endsWithOutage));

/**
 * Shows why something that the user asked for failed, if it does, after the sentence `outcome`. The line stays until
 * it is dismissed or, if the farm was away, until the farm is back.
 */
export function report(work: Promise<unknown>, outcome?: string): void {
  work.catch((error: Error) => {
    if (connection.value === "signed-out") return;
    const text = outcome ? `${outcome} ${error.message}` : error.message;
    dismiss((notice) => notice.text === text);
    notices.value = [...notices.value, { text, endsWithOutage: isOutage(error) }].slice(-MOST_NOTICES);
  });
}

export function Notices(): JSX.Element {
  return (
    <>
      {notices.value.map(({ text }) => (
        <div key={text} class="notice" role="alert" data-tone="bad">
          <Prose text={text} />
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss((notice) => notice.text === text)} />
        </div>
      ))}
    </>
  );
}
