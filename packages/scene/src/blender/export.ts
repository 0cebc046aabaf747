/** One run of Blender: it opens a file, and records the file and the frames that the cache lacks. */
import { rmSync, writeFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { SceneError } from "../error.js";
import { LIMITS } from "../limits.js";
import { CacheEntry, hashOf, stampOf } from "./cache.js";
import type { Blob, Survey, ViewLayer } from "./dump.js";
import { Findings, type InputStates } from "./findings.js";
import { importersOf } from "./formats.js";
import { FrameExporter, shutterOf, type TranslatedFrame } from "./frame-export.js";
import { RECOVER, savedVersion } from "./header.js";
import { validGroup } from "./passes.js";
import { FILE_RECORD, frameRecordName, identityOf, type FileRecord, type FrameRecord } from "./records.js";
import { BlenderSession, floatsOf, isOlder } from "./session.js";
import {
  chooseCamera,
  chooseViewLayer,
  noteBlockedScripts,
  noteLeftOut,
  noteLinkedFiles,
  renderOf,
} from "./settings.js";
import { SkyBaker } from "./sky-bake.js";
import { isStill, markedCamera, unbakedSimulations, type Simulation } from "./timeline.js";
import { outputOf } from "./view.js";
import type { WorldPlan } from "./world.js";

export interface ExportRequest {
  path: string;
  /** The file's stamp when it was hashed. */
  stamp: string;
  program: string;
  entry: CacheEntry;
  states: InputStates;
  camera?: string;
  viewLayer?: string;
  /** Leaves out the file's cameras, lights and world. */
  inStudio: boolean;
  scripts: boolean;
  /** Whether motion vectors are wanted, even if the view layer has none. */
  withMotion: boolean;
  signal?: AbortSignal;
  onFrame?: (done: number, total: number) => void;
}

/** `missingFrames` is given the file's record once that is written. */
export async function runExport(
  request: ExportRequest,
  missingFrames: (file: FileRecord) => Promise<number[]>,
): Promise<void> {
  const { path, entry, program, scripts, signal } = request;
  const importers = importersOf(path);
  const saved = importers ? undefined : await savedVersion(path);
  const scratch = entry.makeScratch();
  let session: BlenderSession | undefined;
  try {
    session = await BlenderSession.start({ program, scratch, label: path, scripts, signal });
    const findings = new Findings();
    await openFile(session, request, saved, findings);
    const survey = await session.ask<Survey>({ do: "survey" }, "reading its settings");
    const run = new ExportRun(session, survey, request, findings);
    const file = await run.recordFile();
    await run.recordFrames(await missingFrames(file), identityOf(file));
  } finally {
    await session?.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function openFile(
  session: BlenderSession,
  { path, scripts, stamp }: ExportRequest,
  saved: number[] | undefined,
  findings: Findings,
): Promise<void> {
  const blender = `Blender ${session.version.join(".")}`;
  const request = { do: "open", path: resolve(path), scripts, importers: importersOf(path) };
  const { refusal, has_no_importer } = await session.ask<{ refusal?: string; has_no_importer?: true }>(
    request,
    "opening it",
  );
  if (stampOf(path) !== stamp) throw new SceneError(`${path} changed while it was being read. Run the command again.`);
  if (has_no_importer) {
    throw new SceneError(
      `${path}: this ${blender} was built without an importer for ${extname(path)}. Use a build from blender.org, through RAYFARM_BLENDER.`,
    );
  }
  const isNewer = saved !== undefined && isOlder(session.version, saved);
  const newer = `${path} was saved by Blender ${saved?.join(".")}, which is newer than this ${blender}`;
  const upgrade = `Install Blender ${saved?.join(".")} or later, or set RAYFARM_BLENDER to its path.`;
  if (refusal === undefined) return isNewer ? findings.warn(`${newer}, so parts may be lost. ${upgrade}`) : undefined;
  if (isNewer) throw new SceneError(`${newer} and cannot be opened. ${upgrade}`);
  const reason = refusal
    .trim()
    .split("\n")
    .at(-1)
    ?.replace(/^Error: /, "");
  throw new SceneError(
    `${path} is damaged: ${blender} cannot read it (${reason}). ${saved ? RECOVER : "Export it again."}`,
  );
}

class ExportRun {
  readonly #layer: ViewLayer;
  readonly #camera: string | undefined;
  readonly #isBare: boolean;
  readonly #withMotion: boolean;
  readonly #simulations: Simulation[];
  readonly #skies: SkyBaker;

  constructor(
    readonly session: BlenderSession,
    readonly survey: Survey,
    readonly request: ExportRequest,
    readonly findings: Findings,
  ) {
    const { path, camera, viewLayer, entry } = request;
    this.#isBare = importersOf(path) !== undefined || request.inStudio;
    this.#layer = chooseViewLayer(survey, viewLayer, path);
    this.#camera = camera === undefined ? undefined : chooseCamera(survey, camera, path);
    this.#withMotion = request.withMotion || (!this.#isBare && this.#layer.switches.includes("use_pass_vector"));
    this.#simulations = unbakedSimulations(survey, resolve(path), findings);
    this.#skies = new SkyBaker(session, survey, entry);
  }

  async recordFile(): Promise<FileRecord> {
    const { survey, findings, session } = this;
    const { entry, states, scripts } = this.request;
    noteLinkedFiles(survey, findings);
    noteLeftOut(survey, this.#layer, findings);
    if (!scripts) noteBlockedScripts(survey, findings);
    if (!this.#isBare && this.#cameraAt(survey.frame_current) === null) {
      findings.warn("The scene has no camera, so it is seen from one that frames everything.");
    }
    const animation = { fps: survey.render.fps / survey.render.fps_base, shutter: shutterOf(survey) };
    const record: FileRecord = {
      blender: session.version.join("."),
      settings: this.#isBare
        ? { bare: true, output: { toneMap: "neutral" }, animation }
        : { up: "z", render: renderOf(survey, this.#layer), output: await this.#output(), animation },
      range: {
        start: survey.frame_start,
        end: survey.frame_end,
        step: survey.frame_step,
        current: Math.max(survey.frame_current, 0),
      },
      cameras: survey.cameras.map(({ name_full }) => name_full),
      isFramed: this.#isBare || this.#cameraAt(survey.frame_current) === null,
      isStill: !scripts && isStill(survey),
      ...(await findings.toRecord(states)),
    };
    if (this.request.withMotion) record.settings.render = { ...record.settings.render, pass: ["motion"] };
    entry.write(FILE_RECORD, JSON.stringify(record));
    return record;
  }

  async recordFrames(frames: number[], file: string): Promise<void> {
    if (frames.length === 0) return;
    const { session, survey } = this;
    let reached = Math.min(frames[0], ...this.#simulations.map(({ start }) => start));
    const camera = this.#cameraAt(frames[0]);
    const setUp = {
      do: "evaluate",
      view_layer: this.#layer.name,
      camera,
      use_markers: this.#camera === undefined,
      frame: reached,
    };
    await session.ask(setUp, `evaluating frame ${reached}`);

    const exporter = new FrameExporter(
      session,
      survey,
      this.#layer,
      this.request.entry,
      {
        isBare: this.#isBare,
        inStudio: this.request.inStudio,
      },
      this.#withMotion,
    );
    // Cycles cannot bake a world while the exporter is the render engine.
    const waiting: [number, TranslatedFrame][] = [];
    for (const [index, frame] of frames.entries()) {
      this.request.onFrame?.(index, frames.length);
      if (this.#simulations.length > 0) {
        const last =
          frame + (shutterOf(survey) > 0 ? Math.ceil(survey.render.motion_blur_shutter) : Number(this.#withMotion));
        const steps = Array.from({ length: last - reached }, (_, i) => reached + 1 + i);
        await session.ask({ do: "step", frames: steps }, `simulating up to frame ${frame}`);
        reached = Math.max(last, reached);
      }
      const translated = await exporter.export(frame, this.#cameraAt(frame));
      for (const { start, warning } of this.#simulations) if (frame > start) translated.findings.warn(warning);
      const { sky, backdrop } = translated.world;
      if (sky.type === "bake" || backdrop?.type === "bake") waiting.push([frame, translated]);
      else await this.#record(frame, translated, file);
    }
    if (waiting.length > 0) await session.ask({ do: "leave" }, "finishing");
    for (const [frame, translated] of waiting) await this.#record(frame, translated, file);
  }

  #cameraAt(frame: number): string | null {
    const { survey } = this;
    if (this.request.inStudio && this.#camera === undefined) return null;
    return this.#camera ?? markedCamera(survey, frame) ?? survey.camera ?? survey.cameras.at(0)?.name_full ?? null;
  }

  async #record(
    frame: number,
    { world, worldImages, findings, materials, objects, ...content }: TranslatedFrame,
    file: string,
  ): Promise<void> {
    const exposed = <Source extends { type: string; intensity?: number }>(source: Source): Source => ({
      ...source,
      intensity: Math.min((source.intensity ?? 1) * this.survey.cycles.film_exposure, LIMITS.magnitude),
    });
    const group = validGroup(this.survey.world_lightgroup);
    const finish = async (sky: WorldPlan["sky"]): Promise<Exclude<typeof sky, { type: "bake" }>> => {
      if (sky.type !== "bake") return exposed(sky);
      const baked = await this.#skies.bake(sky, frame, content.camera, worldImages);
      const isSeen = (ray: string): boolean =>
        (world.visibleTo?.includes(ray as "camera") ?? true) &&
        (!world.backdrop || (ray === "camera") === (sky === world.backdrop));
      for (const sun of baked.suns) content.lights.push({ ...sun, group, visibleTo: sun.visibleTo?.filter(isSeen) });
      return exposed(baked.sky);
    };
    const environment = {
      ...(await finish(world.sky)),
      backdrop: world.backdrop && (await finish(world.backdrop)),
      visibleTo: world.visibleTo,
      group,
    };
    const record: FrameRecord = {
      file,
      content: { ...content, lights: content.lights.map(exposed), environment },
      materials,
      objects,
      ...(await findings.toRecord(this.request.states)),
    };
    this.request.entry.write(frameRecordName(frame), JSON.stringify(record));
  }

  /** A view transform is baked once for all the files that have it. */
  async #output(): Promise<FileRecord["settings"]["output"]> {
    const { session, survey } = this;
    const config = process.env.OCIO;
    if (config) this.findings.depend(config);
    const bake = async (pixels: Float32Array, width: number, height: number): Promise<Float32Array> => {
      const lattice = Buffer.from(pixels.buffer, pixels.byteOffset, pixels.byteLength);
      const shared = new CacheEntry(
        [session.version, survey.view, survey.working_space, config && stampOf(config), hashOf(lattice)],
        "view",
      );
      const known = shared.record<string>(FILE_RECORD);
      if (known !== undefined) return floatsOf(shared, known);
      writeFileSync(session.pathOf("lattice"), lattice);
      const { data } = await session.ask<{ data: Blob }>(
        { do: "view", pixels: "lattice", width, height },
        "baking its view transform",
      );
      shared.write(FILE_RECORD, JSON.stringify(shared.put(session.bytes(data), ".bin")));
      return floatsOf(session, data);
    };
    return outputOf(survey.view, bake, this.request.entry);
  }
}
