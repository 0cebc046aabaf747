import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Blankness } from "@rayfarm/image";
import type { OutputSettings } from "@rayfarm/scene";
import { UsageError } from "../errors.js";
import { writeAtomically } from "./atomic.js";
import { blankWarnings, type BlankSubject } from "@rayfarm/render/blank";
import type * as OutputManifest from "./manifest.js";
import {
  expand,
  hasFrameNumber,
  isPlainStill,
  isVideo,
  stillFormatOf,
  type FormatOptions,
  type OutputNames,
  type Pattern,
  type StillFormat,
  type VideoType,
} from "./patterns.js";

export interface Still {
  path: string;
  frame: number;
  format: StillFormat;
}

interface Video {
  path: string;
  type: VideoType;
}

/** What is being rendered, as far as its files are concerned. */
export interface Subject extends BlankSubject {
  names: OutputNames;
  fps: number;
  transparent: boolean;
  output: OutputSettings;
}

/** The files that one scene's frames become: which are still to be made, and how each is put in place. */
export class Delivery {
  /** All that was asked for. */
  readonly files: string[];
  /** The same in a few words. */
  readonly summary: string;
  /** What only loading the scene showed. Like `blanks`, it is stored with each file, and found again if that is kept. */
  readonly sceneWarnings = new Set<string>();
  /** The frames that show nothing. Set a frame's before saving it. */
  readonly blanks = new Map<number, Blankness>();
  /** The farm's job that kept files came from. */
  earlierJob?: string;

  readonly #subject: Subject;
  readonly #isSeries: boolean;
  readonly #stillsOf: (frame: number) => Still[];
  readonly #stills: Map<number, Still[]>;
  #videos: Video[];
  readonly #leftoverWarnings: string[] = [];
  readonly #missing = new Set<Still>();
  readonly #contents = new Map<Still | Video, string>();
  /** Where a video's frames wait, unless PNGs were asked for too. */
  #stagingFolder?: string;
  #records?: { manifest: typeof OutputManifest; recipeOf(details: unknown): string };

  constructor(patterns: Pattern[], subject: Subject, options: FormatOptions) {
    const { names, frames } = subject;
    const stillPatterns = patterns.filter((pattern) => !isVideo(pattern));
    const unnumbered = frames.length > 1 && stillPatterns.find((pattern) => !hasFrameNumber(pattern));
    if (unnumbered) {
      const numbered = unnumbered.text.replace(/(?=\.\w+$)/, "-####");
      throw new UsageError(`All ${frames.length} frames would be written to ${unnumbered.text}. Try -o '${numbered}'.`);
    }
    this.#stillsOf = (frame) =>
      stillPatterns.map((pattern) => ({
        path: expand(pattern, names, frame),
        frame,
        format: stillFormatOf(pattern, options),
      }));

    const named = patterns.map((pattern) => expand(pattern, names, frames.length === 1 ? frames[0] : undefined));
    this.summary = named.join(", ") + (frames.length > 1 ? ` (${frames.length} frames)` : "");
    this.#subject = subject;
    this.#isSeries = !patterns.every(isPlainStill);
    this.#stills = new Map(frames.map((frame) => [frame, this.#stillsOf(frame)]));
    this.#videos = patterns.filter(isVideo).map((video) => ({ path: expand(video, names), type: video.type }));
    this.files = [...[...this.#stills.values()].flat(), ...this.#videos].map(({ path }) => path);
  }

  /**
   * Finds out what is missing; call it before all else. `identify` gives a text that changes whenever the pictures
   * would. A lone still is simply made again, so that it leaves no manifest beside it.
   */
  async survey(identify: () => Promise<string>): Promise<void> {
    if (this.#isSeries) {
      const [manifest, scene] = await Promise.all([import("./manifest.js"), identify()]);
      this.#records = { manifest, recipeOf: (details) => manifest.hashValue([scene, details]) };
    }
    const missingVideos = [];
    for (const video of this.#videos) if (!(await this.#isKept(video))) missingVideos.push(video);
    this.#videos = missingVideos;
    if (missingVideos.length > 0) this.#stageFramesFor(missingVideos[0]);
    for (const still of [...this.#stills.values()].flat()) if (!(await this.#isKept(still))) this.#missing.add(still);
    await this.#warnOfLeftovers();
  }

  get warnings(): string[] {
    return [...this.sceneWarnings, ...this.#leftoverWarnings, ...blankWarnings(this.blanks, this.#subject)];
  }

  get frameCount(): number {
    return this.#subject.frames.length;
  }

  get missingFrames(): number[] {
    return this.#subject.frames.filter((frame) => this.missingStills(frame).length > 0);
  }

  get isComplete(): boolean {
    return this.#missing.size === 0 && this.#videos.length === 0;
  }

  /** Whether the PNGs exist only to become a video. */
  get isStaged(): boolean {
    return this.#stagingFolder !== undefined;
  }

  missingStills(frame: number): Still[] {
    return this.#stills.get(frame)?.filter((still) => this.#missing.has(still)) ?? [];
  }

  keptStills(frame: number): Still[] {
    return this.#stills.get(frame)?.filter((still) => !this.#missing.has(still)) ?? [];
  }

  /**
   * Keeps a frame's files from an earlier state of the scene, if they would come out the same. `identify` gives a text
   * that changes whenever this frame's file in that format would.
   */
  async keepUnchanged(frame: number, identify: (format: StillFormat) => Promise<string>): Promise<void> {
    const manifest = this.#records?.manifest;
    if (!manifest) return;
    for (const still of this.missingStills(frame)) {
      const content = manifest.hashValue([await identify(still.format), still.format]);
      this.#contents.set(still, content);
      const entry = await manifest.verifiedEntry(still.path, content);
      if (!entry) continue;
      for (const [, blankness] of entry.blanks ?? []) this.blanks.set(frame, blankness);
      await this.#list(still, still.path);
      this.#missing.delete(still);
    }
  }

  /** `write` fills the file whose path it is given. */
  async save(still: Still, write: (partial: string) => Promise<void>, job?: string): Promise<void> {
    await this.#put(still, write, job);
    this.#missing.delete(still);
  }

  /** Call it once every still is saved. */
  async encodeVideos(onStart: (path: string) => void, job?: string): Promise<void> {
    for (const video of this.#videos) {
      onStart(video.path);
      const { encodeVideo } = await import("./video.js");
      const frames = [...this.#stills.values()].flatMap((stills) => stills.find(isPng)?.path ?? []);
      const { fps, output } = this.#subject;
      const transparent = this.#subject.transparent && output.background === undefined;
      const footage = { fps, frames, transparent, transfer: output.transfer };
      await this.#put(video, (partial) => encodeVideo(partial, video.type, footage), job);
    }
    this.#videos = [];
    if (this.#stagingFolder !== undefined) await rm(this.#stagingFolder, { recursive: true, force: true });
  }

  #stageFramesFor(video: Video): void {
    for (const [frame, stills] of this.#stills) {
      if (stills.some(isPng)) return;
      this.#stagingFolder = join(dirname(video.path), `.${basename(video.path)}.frames`);
      stills.push({ path: join(this.#stagingFolder, `${frame}.png`), frame, format: { type: "png", depth: 8 } });
    }
  }

  /** Frames that were not asked for may have taken hours, so they stay; but they must not pass for part of this run. */
  async #warnOfLeftovers(): Promise<void> {
    const records = this.#records;
    if (!records) return;
    const leftovers = [];
    for (const [index, first] of this.#stillsOf(this.#subject.frames[0]).entries()) {
      for (const { file, frame, recipe } of (await records.manifest.entriesIn(dirname(first.path))).values()) {
        if (frame === undefined || this.#stills.has(frame)) continue;
        const still = this.#stillsOf(frame)[index];
        if (still.path === first.path || basename(still.path) !== file || !existsSync(still.path)) continue;
        if (recipe !== records.recipeOf(this.#detailsOf(still))) leftovers.push(still.path);
      }
    }
    if (leftovers.length === 0) return;
    const files = `${leftovers[0]}${leftovers.length > 1 ? ` and ${leftovers.length - 1} more` : ""}`;
    this.#leftoverWarnings.push(`left over from another scene or other settings, and not among these frames: ${files}`);
  }

  async #isKept(file: Still | Video): Promise<boolean> {
    const entry = await this.#records?.manifest.verifiedEntry(file.path, this.#records.recipeOf(this.#detailsOf(file)));
    this.earlierJob = entry?.job ?? this.earlierJob;
    for (const warning of entry?.warnings ?? []) this.sceneWarnings.add(warning);
    for (const [frame, blankness] of entry?.blanks ?? []) this.blanks.set(frame, blankness);
    return entry !== undefined;
  }

  #put(file: Still | Video, write: (partial: string) => Promise<void>, job?: string): Promise<void> {
    return writeAtomically(file.path, async (partial) => {
      await write(partial);
      await this.#list(file, partial, job);
    });
  }

  /** Adds the file, which lies at `partial` for now, to the manifest. */
  async #list(file: Still | Video, partial: string, job?: string): Promise<void> {
    const records = this.#records;
    const frames = "frame" in file ? [file.frame] : this.#subject.frames;
    const blanks = frames.flatMap((frame): [number, Blankness][] => {
      const blankness = this.blanks.get(frame);
      return blankness ? [[frame, blankness]] : [];
    });
    await records?.manifest.append(file.path, partial, {
      frame: "frame" in file ? file.frame : undefined,
      recipe: records.recipeOf(this.#detailsOf(file)),
      content: this.#contents.get(file),
      job,
      warnings: this.sceneWarnings.size > 0 ? [...this.sceneWarnings] : undefined,
      blanks: blanks.length > 0 ? blanks : undefined,
    });
  }

  #detailsOf(file: Still | Video): unknown {
    return "frame" in file ? [file.frame, file.format] : [this.#subject.frames, file.type];
  }
}

function isPng({ format }: Still): boolean {
  return format.type === "png";
}
