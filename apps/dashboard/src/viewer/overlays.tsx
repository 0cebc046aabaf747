import type { Rect } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { compact, percent } from "../format.js";
import type { Bucket } from "./use-live-frame.js";

export const OVERLAYS = ["cost", "workers"] as const;

/** From cheap to dear, and from dark to light, so that it reads without colour vision too. */
const HEAT = Array.from({ length: 12 }, (_, i) => `oklch(${30 + i * 5.8}% 0.16 ${290 + i * 15.5})`);
const GOLDEN_ANGLE = 137.5;
const MOST_NAMED_WORKERS = 8;

export interface Overlay {
  /** One path for each colour. */
  shapes: { fill: string; path: string }[];
  legend: JSX.Element;
}

export const outline = ({ x, y, width, height }: Rect): string => `M${x} ${y}h${width}v${height}h${-width}z`;

const pixelsOf = ({ rect }: Bucket): number => rect.width * rect.height;

/** Microseconds of one thread for each pixel, so that buckets of any size and machines of any width compare. */
const costOf = (bucket: Bucket): number => (1000 * Math.max(bucket.ms, 0.01) * bucket.threads) / pixelsOf(bucket);

const timeOf = (microseconds: number): string =>
  microseconds < 1000 ? `${compact(microseconds)} µs` : `${compact(microseconds / 1000)} ms`;

export function describeBucket(bucket: Bucket): string {
  const { worker, rect, ms } = bucket;
  return `${worker} · ${rect.width} × ${rect.height} in ${compact(ms / 1000)} s · ${timeOf(costOf(bucket))} a pixel`;
}

const groupBy = <Key,>(buckets: Bucket[], keyOf: (bucket: Bucket) => Key): [Key, Bucket[]][] => [
  ...Map.groupBy(buckets, keyOf),
];

const pathOf = (buckets: Bucket[]): string => buckets.map(({ rect }) => outline(rect)).join("");

/** `buckets` must not be empty. The scale is logarithmic, from the cheapest to the dearest. */
export function costOverlay(buckets: Bucket[]): Overlay {
  const costs = Float64Array.from(buckets, costOf).sort();
  const [least, most] = [costs[0], costs[costs.length - 1]];
  const shareOf = (bucket: Bucket): number => Math.log(costOf(bucket) / least) / Math.log(most / least) || 0;
  const groups = groupBy(buckets, (bucket) => HEAT[Math.round(shareOf(bucket) * (HEAT.length - 1))]);
  return {
    shapes: groups.map(([fill, group]) => ({ fill, path: pathOf(group) })),
    legend: (
      <span>
        {timeOf(least)} <i class="ramp" style={{ background: `linear-gradient(90deg, ${HEAT.join()})` }} />{" "}
        {timeOf(most)} a pixel
      </span>
    ),
  };
}

/** A worker keeps the colour that it is first given, in every frame and job. A hash of its name could give two the same. */
const workerColors = new Map<string, string>();

function colorOf(worker: string): string {
  const color = workerColors.get(worker) ?? `oklch(72% 0.16 ${(60 + workerColors.size * GOLDEN_ANGLE) % 360})`;
  workerColors.set(worker, color);
  return color;
}

export function workerOverlay(buckets: Bucket[]): Overlay {
  const workers = groupBy(buckets, ({ worker }) => worker).map(([name, group]) => ({
    name,
    fill: colorOf(name),
    path: pathOf(group),
    pixels: group.reduce((sum, bucket) => sum + pixelsOf(bucket), 0),
  }));
  const total = workers.reduce((sum, { pixels }) => sum + pixels, 0);
  const named = workers.toSorted((a, b) => b.pixels - a.pixels).slice(0, MOST_NAMED_WORKERS);
  return {
    shapes: workers,
    legend: (
      <>
        {named.map(({ name, fill, pixels }) => (
          <span key={name}>
            <i style={{ background: fill }} /> <bdi class="clipped">{name}</bdi> {percent(pixels / total)}
          </span>
        ))}
        {workers.length > named.length && <span>and {workers.length - named.length} more</span>}
      </>
    ),
  };
}

/** What the greys of the depth pass or the samples pass stand for. */
export function PassScale({ pass, range: [least, most] }: { pass?: string; range: [number, number] }): JSX.Element {
  const [greys, unit] = pass !== "samples" ? ["white, #1a1a1a", "from the camera"] : ["black, white", "samples"];
  return (
    <p>
      <span>
        {compact(least)} <i class="ramp" style={{ background: `linear-gradient(90deg, ${greys})` }} /> {compact(most)}{" "}
        {unit}
      </span>
    </p>
  );
}
