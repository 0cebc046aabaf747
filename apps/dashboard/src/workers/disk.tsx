import type { FarmStatus } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { bytes } from "../format.js";

/** The coordinator's disk, as one stacked bar. */
export function Disk({ disk }: { disk: FarmStatus["disk"] }): JSX.Element {
  const { usedBytes, sumsBytes, neededBytes, freeBytes, totalBytes } = disk;
  const otherBytes = Math.max(0, totalBytes - freeBytes - usedBytes - sumsBytes);
  // Sums are dropped to make room.
  const shortBytes = neededBytes - freeBytes - sumsBytes;
  const parts = [
    { name: "Other files", size: otherBytes, tone: undefined },
    { name: "Frames", size: usedBytes, tone: "good" },
    { name: "Sums for more samples", size: sumsBytes, tone: "held" },
    { name: "Still to be rendered", size: neededBytes, tone: shortBytes > 0 ? "bad" : "active" },
  ].filter(({ size }) => size > 0);
  return (
    <figure class="chart disk">
      <figcaption>
        <h2 class="heading">Disk</h2>
        <strong>{bytes(freeBytes)}</strong> free of {bytes(totalBytes)}
        {shortBytes > 0 && `, about ${bytes(shortBytes)} too little for the queue`}
      </figcaption>
      <div class="stack">
        {parts.map(({ name, size, tone }) => (
          <i key={name} data-tone={tone} style={{ width: `${(100 * size) / totalBytes}%` }} />
        ))}
      </div>
      <p>
        {parts.map(({ name, size, tone }) => (
          <span key={name} class="badge" data-tone={tone}>
            <span class="muted">
              {name} {bytes(size)}
            </span>
          </span>
        ))}
      </p>
    </figure>
  );
}
