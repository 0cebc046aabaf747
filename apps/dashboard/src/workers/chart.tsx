import type { FarmSample } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ago, compact, duration } from "../format.js";

const WIDTH = 600;
const HEIGHT = 100;
const SHORTEST_SPAN_MS = 120_000;

interface ChartProps {
  title: string;
  unit: string;
  history: FarmSample[];
  field: "samplesPerSecond" | "queueDepth";
  tone: string;
}

/** The first of 1, 2, 5, 10, 20 and so on that is not below the value. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((multiple) => power * multiple >= value) ?? 10);
}

/** One measure over time. Its figure is the latest, or the one under the pointer. */
export function Chart({ title, unit, history, field, tone }: ChartProps): JSX.Element | null {
  const [pointer, setPointer] = useState<number>();
  const latest = history.at(-1);
  if (!latest) return null;
  const spanMs = Math.max(SHORTEST_SPAN_MS, latest.time - history[0].time);
  const top = roundUp(Math.max(10, ...history.map((sample) => sample[field])));
  const xOf = ({ time }: FarmSample): number => WIDTH * (1 - (latest.time - time) / spanMs);
  const line = history.map((sample) => `${xOf(sample).toFixed(1)} ${(HEIGHT * (1 - sample[field] / top)).toFixed(1)}`);
  const pointed = pointer === undefined ? undefined : history.find((sample) => xOf(sample) >= pointer * WIDTH);
  const point = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    setPointer((clientX - left) / width);
  };
  return (
    <figure class="chart" data-tone={tone}>
      <figcaption>
        <h2 class="heading">{title}</h2>
        <strong>{compact((pointed ?? latest)[field])}</strong> {unit}
        {pointed && `, ${ago(pointed.time, latest.time)}`}
      </figcaption>
      <span class="axis top">{compact(top)}</span>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title} over the last ${duration(spanMs / 1000)}`}
        onPointerMove={point}
        onPointerLeave={() => setPointer(undefined)}
      >
        <path class="grid" d={`M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}`} />
        <path class="area" d={`M${xOf(history[0])} ${HEIGHT}L${line.join("L")}V${HEIGHT}z`} />
        <path class="line" d={`M${line.join("L")}`} />
        {pointed && <path class="line" d={`M${xOf(pointed)} 0V${HEIGHT}`} />}
      </svg>
      <div class="axis">
        <span>{duration(spanMs / 1000)} ago</span>
        <span>now</span>
      </div>
    </figure>
  );
}
