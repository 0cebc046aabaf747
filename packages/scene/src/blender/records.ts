/** What the cache keeps of a file and of each frame, and the scene file that is put together from it. */
import { isDeepStrictEqual } from "node:util";
import { getOrInsert } from "../cache.js";
import type { SceneDescription, SnapshotDescription } from "../description/schema.js";
import { formatFrames } from "../frame-list.js";
import { hashOf, type CacheEntry } from "./cache.js";
import type { FindingsRecord } from "./findings.js";

export interface FileRecord extends FindingsRecord {
  blender: string;
  settings: Pick<SceneDescription, "render" | "output" | "animation" | "bare" | "up">;
  range: { start: number; end: number; step: number; current: number };
  cameras: string[];
  /** Whether the current frame stands for all. */
  isStill: boolean;
  /** Whether the camera may have to be found by framing. */
  isFramed: boolean;
}

/** Changes with a linked library, and so with every frame. */
export const identityOf = ({ blender, inputs }: FileRecord): string =>
  hashOf(JSON.stringify([blender, Object.values(inputs).map(({ hash }) => hash)]));

export interface FrameRecord extends FindingsRecord {
  /** The identity of the file's record. */
  file: string;
  content: Pick<SnapshotDescription, "seed" | "camera" | "environment" | "fog" | "lights">;
  /** Files of JSON. */
  materials: string;
  objects: string[];
}

export const FILE_RECORD = "file.json";
export const frameRecordName = (frame: number): string => `frame-${frame}.json`;

type Materials = NonNullable<SnapshotDescription["materials"]>;
type Objects = NonNullable<SnapshotDescription["objects"]>;

/**
 * What is the same in all the frames goes into the scene file, and the rest into their snapshots. Each frame comes out
 * the same, with its objects in the same order, whichever others are exported with it.
 */
export function assemble(
  file: FileRecord,
  frames: Map<number, FrameRecord>,
  wanted: number[],
  entry: CacheEntry,
): SceneDescription {
  const records = [...new Set(frames.values())];
  const [first] = records;
  const read = <Value>(name: string): Value => entry.record<Value>(name) as Value;
  const keys = ["seed", "camera", "environment", "fog", "lights"] as const;
  const sharedKeys = keys.filter((key) =>
    records.every(({ content }) => isDeepStrictEqual(content[key], first.content[key])),
  );
  const pick = (content: FrameRecord["content"], isShared: boolean): FrameRecord["content"] =>
    Object.fromEntries(keys.filter((key) => sharedKeys.includes(key) === isShared).map((key) => [key, content[key]]));

  const varying = first.objects.findIndex((name, i) => records.some(({ objects }) => objects[i] !== name));
  const sharedLists = varying < 0 ? first.objects.length : varying;
  const materials = read<Materials>(first.materials);
  const changesOf = new Map<string, Materials>([[first.materials, {}]]);
  const snapshotOf = (record: FrameRecord): string => {
    const changed = getOrInsert(changesOf, record.materials, () =>
      Object.fromEntries(
        Object.entries(read<Materials>(record.materials)).filter(
          ([name, each]) => !isDeepStrictEqual(each, materials[name]),
        ),
      ),
    );
    const objects = record.objects.slice(sharedLists).flatMap((name) => read<Objects>(name));
    return entry.put(JSON.stringify({ ...pick(record.content, false), materials: changed, objects }), ".json");
  };

  const files = new Map(records.map((record) => [record, snapshotOf(record)]));
  const framesOf = new Map<string, number[]>();
  for (const [frame, record] of frames) getOrInsert(framesOf, files.get(record) as string, () => []).push(frame);
  const { seed, ...shared } = pick(first.content, true);
  const { render, animation } = file.settings;
  return {
    version: 1,
    ...file.settings,
    render: { ...render, seed },
    animation: {
      ...animation,
      frames: formatFrames(wanted),
      still: wanted.includes(file.range.current) ? file.range.current : wanted[0],
      snapshots: Object.fromEntries([...framesOf].map(([name, numbers]) => [formatFrames(numbers), { file: name }])),
    },
    ...shared,
    materials,
    objects: first.objects.slice(0, sharedLists).flatMap((name) => read<Objects>(name)),
  };
}
