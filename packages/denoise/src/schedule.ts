/**
 * The order in which bands of rows go through the layers. Each is computed once, when it is first needed, and is kept
 * only until its last reader has passed, so memory grows with a picture's width and not with its height.
 */
import { convolvedFor, scaled, type Span, TILE, tilesOver } from "./footprint.js";
import { FEATURES, type Layer, LAYERS, OUTPUT } from "./unet.js";

export interface Band {
  /** Absent: the features. */
  layer?: Layer;
  /** At the layer's own level, before any pooling. A layer's are whole tiles. */
  rows: Span;
}

export interface Schedule {
  bands: Band[];
  /** How many rows of each result must be held at once. */
  rowsHeld: Record<string, number>;
}

/** `spans` are the rows of `spansFor`, and `bandRows` is a multiple of the tile's side. */
export function scheduleOf(spans: Record<string, Span>, bandRows: number): Schedule {
  const schedule: Schedule = { bands: [], rowsHeld: {} };
  const stages = [undefined, ...LAYERS].map((layer) => {
    const name = layer?.name ?? FEATURES;
    const left = layer ? scaled(tilesOver(convolvedFor(layer, spans[name])), TILE) : { ...spans[name] };
    return { name, layer, left };
  });
  const resultOf = (layer: Layer | undefined, rows: Span): Span => scaled(rows, layer?.pooled ? 1 / 2 : 1);
  const readOf = ({ upsampled }: Layer, name: string, { start, end }: Span): Span =>
    scaled({ start: start - 1, end: end + 1 }, name === upsampled ? 1 / 2 : 1);
  const sourcesOf = ({ input, upsampled }: Layer): string[] => (upsampled ? [upsampled, input] : [input]);

  function computeUpTo(name: string, end: number): void {
    const [{ layer, left }] = stages.filter((stage) => stage.name === name);
    while (left.start < left.end && resultOf(layer, left).start < end) {
      const height = Math.max(TILE, bandRows >> (layer?.level ?? 0));
      const rows = { start: left.start, end: Math.min(left.start + height, left.end) };
      if (layer) for (const source of sourcesOf(layer)) computeUpTo(source, readOf(layer, source, rows).end);
      const result = resultOf(layer, rows);
      const firstReads = stages.flatMap(({ layer: reader, left }) =>
        reader && sourcesOf(reader).includes(name) && left.start < left.end ? readOf(reader, name, left).start : [],
      );
      const oldest = Math.max(spans[name].start, Math.min(result.start, ...firstReads));
      schedule.rowsHeld[name] = Math.max(schedule.rowsHeld[name] ?? 1, Math.min(result.end, spans[name].end) - oldest);
      schedule.bands.push({ layer, rows });
      left.start = rows.end;
    }
  }
  computeUpTo(OUTPUT, Infinity);
  return schedule;
}
