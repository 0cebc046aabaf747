import type { MaterialEntry } from "../description/material-schema.js";
import type { EnvironmentEntry, SkyEntry } from "../description/light-schema.js";
import { readDescription, readSnapshot } from "../description/read.js";
import type { Description, ModelEntry, ObjectEntry } from "../description/schema.js";
import { SceneError } from "../error.js";
import { type AssetCache, Assets } from "../files/assets.js";
import type { SceneSource } from "../files/files.js";
import type { NodeEntry } from "../graph/schema.js";
import { parseFrames } from "../frame-list.js";
import { checkLimit, LIMITS } from "../limits.js";
import { isModel, readModel } from "../models/formats.js";
import type { Model, ModelOutline } from "../models/model.js";
import { getOrInsert } from "../cache.js";
import { overridesSchema, type Overrides } from "../settings.js";
import type { Document, Path } from "../text/document.js";
import { quote, suggest } from "../text/text.js";
import { problemAt, validate } from "../text/validate.js";
import { LoadedFiles } from "./loaded-files.js";
import { SharedLoad } from "./shared-load.js";

/** A scene whose files have all been found, and whose models have been read as far as their outlines. */
export interface ResolvedScene {
  entry: string;
  isBareModel: boolean;
  description: Description;
  document: Document;
  overrides: Overrides;
  /** These two are shared with the other views of the scene. */
  assets: Assets;
  loaded: LoadedFiles;
  /** Those that hold for this view alone. */
  warnings: Set<string>;
  /** Objects that use the same file and clip share an outline. */
  models: Map<ModelEntry, ModelOutline>;
  /** The model's camera that the scene is seen through, if it is. */
  modelCamera?: { object: ModelEntry; index: number; aspect?: number };
  /** The objects whose models' punctual lights shine. */
  lightSources: ModelEntry[];
  /** An image's `file` is its name in `assets`. */
  environment: EnvironmentEntry;
  /** The name of each frame's snapshot, by rising frame number. Most scenes have none. */
  snapshots: Map<number, string>;
}

/** What follows from a scene's files, whichever way it is then looked at. */
type ReadScene = Pick<ResolvedScene, "description" | "document" | "assets" | "models" | "snapshots" | "loaded">;

/** The overrides that change what is read. */
type ReadOptions = Pick<Overrides, "allowMissing" | "environment" | "clip" | "variant" | "fps">;

async function readScene({ entry, files }: SceneSource, overrides: ReadOptions, cache: AssetCache): Promise<ReadScene> {
  const assets = new Assets(files, overrides.allowMissing, cache);
  assets.needed.add(entry);
  const { description, document } = await readDescription(entry, assets);
  const isBareModel = isModel(entry);

  const { environment } = overrides;
  if (environment !== undefined) {
    description.environment = undefined;
    if (!(await files.find({ name: environment, from: entry, path: environment }))) {
      throw new SceneError(`The environment ${assets.label(environment)} does not exist.`);
    }
    assets.needed.add(environment);
  }
  for (const [file, path] of isBareModel ? [] : namedFiles(description)) {
    await assets.need(entry, file, { place: () => document.place(path), importance: importanceOf(file) });
  }
  const nameOf = (file: string): string => (isBareModel ? entry : assets.nameOf(entry, file));
  const snapshots = await findSnapshots(description, document, entry, assets);
  const models = await outlineModels(description, overrides, assets, entry, nameOf);
  assets.refuseMissing();
  description.objects = description.objects.filter((object) => object.type !== "model" || models.has(object));
  return { description, document, assets, models, snapshots, loaded: new LoadedFiles({ assets, entry }) };
}

export async function resolveScene(source: SceneSource, shared = new SharedLoad()): Promise<ResolvedScene> {
  const { entry, files, exportedFrom } = source;
  const overrides = validate(overridesSchema, { value: source.overrides, place: () => "Options" });
  const { allowMissing, environment, clip, variant, fps } = overrides;
  const options: ReadOptions = { allowMissing, environment, clip, variant, fps };
  const read = await shared.get(files, [entry, options], (cache) => readScene(source, options, cache));
  const { document, assets, models } = read;
  const description = {
    ...read.description,
    camera: withOverrides(read.description.camera, overrides, read.description.up),
  };
  const isBareModel = isModel(entry);
  const nameOf = (file: string): string => (isBareModel ? entry : assets.nameOf(entry, file));
  const warnings = new Set(exportedFrom?.warnings);

  // A catalogue's pictures should match, whatever cameras and lamps each model was saved with.
  const isTurntable = overrides.turntable !== undefined;
  if (isTurntable && overrides.camera !== undefined) {
    warnings.add(
      `${assets.label(entry)}: a turntable frames its own view, so the camera is ignored. --view chooses the side.`,
    );
  }
  const lightSources = [...models].flatMap(([object, { hasLights }]) =>
    hasLights && object.lightScale !== 0 && !(overrides.studio ?? (isTurntable && isBareModel)) ? object : [],
  );
  for (const object of lightSources) {
    if (object.lightScale !== undefined || !models.get(object)?.hasUnknownLightUnits) continue;
    warnings.add(
      `${assets.label(nameOf(object.file))}: its lights may be 683 times too strong, as Blender exports them by default. ` +
        "Export with the lighting mode Unitless, or name the model in a scene file with lightScale: 0.001464 (or 1).",
    );
  }
  const isAbsent = (sky?: SkyEntry): boolean => sky?.type === "image" && assets.isMissing(nameOf(sky.file));
  const written = isAbsent(description.environment) ? undefined : description.environment;
  if (written && isAbsent(written.backdrop)) written.backdrop = undefined;
  return {
    ...read,
    entry,
    isBareModel: isBareModel || description.bare,
    description,
    overrides,
    warnings,
    lightSources,
    modelCamera:
      isTurntable || overrides.view !== undefined || (overrides.studio && overrides.camera === undefined)
        ? undefined
        : findModelCamera(description, models, document),
    environment:
      environment !== undefined
        ? { type: "image", file: environment, rotation: 0, intensity: 1 }
        : written
          ? withFileNames(written, nameOf)
          : defaultEnvironment(description, lightSources),
  };
}

/** A view or a camera that is asked for takes the place of the scene file's position and aim. */
export function withOverrides(
  camera: Description["camera"],
  { view, camera: name }: Overrides,
  up: Description["up"],
): Description["camera"] {
  if (view === undefined && name === undefined) return camera;
  return {
    ...camera,
    name,
    position: undefined,
    lookAt: undefined,
    keyframes: undefined,
    up: up === "z" ? [0, 0, 1] : undefined,
  };
}

/** A scene can be rendered without a model or a picture, but not without its other files. */
const importanceOf = (file: string): "essential" | undefined =>
  isModel(file) || /\.(png|jpe?g|webp|gif|tiff?|tga|bmp|ktx2|exr|hdr)$/i.test(file) ? undefined : "essential";

/** Paths in a snapshot start from the scene file's folder. */
async function findSnapshots(
  description: Description,
  document: Document,
  entry: string,
  assets: Assets,
): Promise<Map<number, string>> {
  const found: [number, string][] = [];
  const seen = new Set<string>();
  for (const [list, { file }] of Object.entries(description.animation?.snapshots ?? {})) {
    const name = assets.nameOf(entry, file);
    try {
      for (const frame of parseFrames(list)) found.push([frame, name]);
      checkLimit("animation.snapshots", found.length, "frames", LIMITS.frameCount);
    } catch (error) {
      throw new SceneError(`${document.place(["animation", "snapshots", list])}: ${(error as SceneError).message}`);
    }
    if (!assets.needed.has(name) || seen.has(name)) continue;
    seen.add(name);
    for (const named of namedFiles(await readSnapshot(name, description, assets)).keys()) {
      if (!assets.needed.has(assets.nameOf(entry, named)))
        await assets.need(entry, named, { place: () => assets.label(name), importance: importanceOf(named) });
    }
  }
  return new Map(found.sort(([a], [b]) => a - b));
}

/** The entry, with its files called by their names among the assets. */
export function withFileNames(entry: EnvironmentEntry, nameOf: (file: string) => string): EnvironmentEntry {
  const named = <Entry extends SkyEntry>(sky: Entry): Entry =>
    sky.type === "image" ? { ...sky, file: nameOf(sky.file) } : sky;
  return { ...named(entry), backdrop: entry.backdrop && named(entry.backdrop) };
}

export const fpsOf = ({ animation }: Description, overrides: Overrides): number =>
  overrides.fps ?? animation?.fps ?? 24;

/** Asking for a transparent picture takes the scene file's background away. */
export const backgroundOf = ({ description, overrides }: ResolvedScene): string | undefined =>
  overrides.background ?? (overrides.transparent ? undefined : description.output?.background);

export function materialOf(object: ObjectEntry, { materials }: Description): MaterialEntry | undefined {
  return typeof object.material === "string" ? materials[object.material] : object.material;
}

const nodeEmits = ({ type, emissionStrength = 0 }: NodeEntry): boolean => type === "emission" || emissionStrength !== 0;

function defaultEnvironment(description: Description, lightSources: ModelEntry[]): EnvironmentEntry {
  const emits = (object: ObjectEntry): boolean => {
    const material = materialOf(object, description);
    if (material?.type === "nodes") return Object.values(material.nodes).some(nodeEmits);
    return material?.type === "emissive" || (material?.type === "pbr" && material.emission !== undefined);
  };
  const hasLight = description.lights.length > 0 || lightSources.length > 0 || description.objects.some(emits);
  return hasLight ? { type: "color", color: 0, intensity: 1 } : { type: "studio", rotation: 0, intensity: 1 };
}

/** The value of every `file` key, with the first place where it stands. */
function namedFiles(description: Pick<Description, "objects">): Map<string, Path> {
  const found = new Map<string, Path>();
  const visit = (value: object, path: Path): void => {
    for (const [key, inner] of Object.entries(value) as [string, unknown][]) {
      if (key === "file" && typeof inner === "string") getOrInsert(found, inner, () => [...path, key]);
      else if (typeof inner === "object" && inner !== null && !Array.isArray(inner)) visit(inner, [...path, key]);
    }
  };
  visit(description, []);
  description.objects.forEach((object, i) => visit(object, ["objects", i]));
  return found;
}

async function outlineModels(
  description: Description,
  overrides: ReadOptions,
  assets: Assets,
  entry: string,
  nameOf: (file: string) => string,
): Promise<ResolvedScene["models"]> {
  const { objects, animation } = description;
  const entries = objects.filter((object) => object.type === "model");
  const withOwnMaterials = new Set(entries.filter(({ material }) => !material).map(({ file }) => nameOf(file)));
  const outlines = new Map<string, Promise<ModelOutline>>();
  const models: ResolvedScene["models"] = new Map();
  for (const object of entries) {
    const name = nameOf(object.file);
    if (!assets.needed.has(name)) continue;
    const clip = overrides.clip ?? object.clip ?? animation?.clip;
    const variant = overrides.variant ?? object.variant;
    const read = (): Promise<ModelOutline> =>
      readModel({
        name,
        assets,
        clip,
        variant,
        fps: fpsOf(description, overrides),
        withMaterials: withOwnMaterials.has(name),
      }).then(loadingOnce);
    models.set(object, await getOrInsert(outlines, JSON.stringify([name, clip, variant]), read));
  }
  const clip = overrides.clip ?? animation?.clip ?? "none";
  if (clip !== "none" && ![...models.values()].some(({ seconds }) => seconds)) {
    assets.warn(`The clip ${quote(clip)} was asked for, but no model is animated.`);
  }
  if (overrides.variant !== undefined && ![...models.values()].some(({ variants }) => variants?.length)) {
    assets.warn(
      `${assets.label(entry)}: the variant ${quote(overrides.variant)} was asked for, but no model has variants.`,
    );
  }
  return models;
}

/** Lets go of the reader once the model is loaded, since that holds the bytes of whole files. */
function loadingOnce({ load, ...outline }: ModelOutline): ModelOutline {
  let state: ModelOutline["load"] | Promise<Model> = load;
  return { ...outline, load: () => (state = typeof state === "function" ? state() : state) };
}

function findModelCamera(
  { camera }: Description,
  models: ResolvedScene["models"],
  document: Document,
): ResolvedScene["modelCamera"] {
  if (camera?.position || camera?.keyframes?.some(({ position }) => position)) return undefined;
  const wanted = camera?.name;
  const offered = new Set<string>();
  for (const [object, { cameras = [] }] of models) {
    const listed = cameras.findIndex(({ names }) => wanted === undefined || names[0] === wanted);
    const index = listed >= 0 ? listed : cameras.findIndex(({ names }) => names.includes(wanted as string));
    if (index >= 0) return { object, index, aspect: cameras[index].aspect };
    for (const { names } of cameras) offered.add(names[0]);
  }
  if (wanted === undefined) return undefined;
  const problem = `is ${quote(wanted)}, but no model has such a camera. ${suggest(wanted, [...offered])}`;
  throw problemAt(document, ["camera", "name"], problem);
}
