import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { connection } from "../farm/connection.js";

/** The longest side of the picture on a card. The viewer starts from the same one, which the browser then has. */
export const CARD_PICTURE = 480;

/** A picture that fades in. One that failed to load is hidden, and is tried again when the farm is back. */
export function Thumbnail({ src }: { src: string }): JSX.Element {
  const [state, setState] = useState<"loading" | "loaded" | "failed">("loading");
  const isWaiting = state === "failed" && connection.value !== "live";
  return (
    <img
      class="thumbnail"
      data-state={state}
      src={isWaiting ? undefined : src}
      alt=""
      loading="lazy"
      draggable={false}
      onLoad={() => setState("loaded")}
      onError={() => setState("failed")}
    />
  );
}
