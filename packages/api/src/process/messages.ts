// What a host and its render process say to each other. A session is one call of the library, and makes one request at
// a time.
import type { Rect } from "@rayfarm/core/tile";
import type { DisplayTransform, PictureShape } from "@rayfarm/image";
import type { JobRequest } from "@rayfarm/protocol";
import type { ExportOptions, Overrides, Scene } from "@rayfarm/scene";
import type { StillFormat } from "../outputs/patterns.js";
import type { LoadedScene } from "../scene-input.js";
import type { ViewChoice, ViewLists } from "../views.js";
import type { PackedError } from "./packed-error.js";

/** A description's JSON and a model's bytes are the request's attachments. */
export type Input = { type: "path"; path: string } | { type: "description" } | { type: "model" };

/** A scene as a farm would store it. The attachments are the files, in the order of `names`. */
export interface Snapshot {
  id: string;
  entry: string;
  names: string[];
  overrides: Overrides;
  warnings: string[];
  /** Set if Blender exported the scene, and could give other frames than these. */
  exportedFrames?: number[];
}

export interface SceneRequest {
  input: Input;
  overrides: Overrides;
  /** Those that Blender is to export, if the scene needs it. */
  frames?: ExportOptions["frames"];
}

/** All that encoding needs beside the pixels, which are the attachment. */
export interface TracedFrame {
  shape: PictureShape;
  rect: Rect;
  display: DisplayTransform;
}

export type ListedFrames = Pick<Scene, "frames" | "stillFrame">;

export interface Operations {
  load(request: SceneRequest): { summary: LoadedScene; snapshot: Snapshot };
  /** These three give the session its scene, and answer with the frames that it lists. */
  open(request: SceneRequest & { threads?: number }): ListedFrames;
  openSnapshot(request: { snapshot: Snapshot }): ListedFrames;
  /** Spares sending and parsing the files, if this process still has the scene. */
  reopen(request: { id: string; threads?: number; overrides?: Overrides }): ListedFrames | undefined;
  /** `openView` then gives the session each of them as its scene. */
  listViews(request: SceneRequest & { lists: ViewLists; threads?: number }): ViewChoice[];
  openView(request: ViewChoice): ListedFrames;
  trace(request: { frame: number; region?: Rect }): TracedFrame & { warnings: string[]; samplesTraced: number };
  /** Without a path, the answer's attachment is the PNG. */
  encode(request: TracedFrame & { format: StillFormat; path?: string }): void;
  submit(
    request: SceneRequest & {
      farm: { url: string; token: string | undefined };
      job: Pick<JobRequest, "name" | "priority" | "frames" | "region" | "keepSeconds" | "notify">;
    },
  ): { id: string; frames: number[] } & Pick<Scene, "files" | "warnings">;
}

export type Operation = keyof Operations;
export type RequestOf<Name extends Operation> = Parameters<Operations[Name]>[0];

export interface Answer<Name extends Operation> {
  result: ReturnType<Operations[Name]>;
  blobs?: Uint8Array[];
}

export type HostMessage = { session: number } & ({ operation: Operation; request: unknown } | { close: true });

export type ChildMessage = { session: number } & (
  { progress: number } | ({ residentBytes: number } & ({ result: unknown } | { error: PackedError }))
);
