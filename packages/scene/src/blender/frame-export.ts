/** Translates the frames that Blender evaluates. */
import { getOrInsert } from "../cache.js";
import type { CameraEntry } from "../description/camera-schema.js";
import type { Matrix } from "../frame.js";
import { multiply, rotation } from "../math/index.js";
import type { Store } from "./cache.js";
import { exportCamera } from "./camera.js";
import type { FrameDump, ObjectDump, Survey, ViewLayer } from "./dump.js";
import { Findings } from "./findings.js";
import { ImageExporter } from "./images.js";
import { patternOf } from "./light-nodes.js";
import { exportLight, type LightDescription } from "./lights.js";
import {
  DEFAULT_MATERIAL,
  defaultMaterial,
  exportFog,
  exportMaterial,
  type ExportedMaterial,
  type ShadingContext,
} from "./materials.js";
import { materialNamesOf, matricesOf, ObjectExporter, type ObjectDescription } from "./objects.js";
import { lightGroupOf } from "./passes.js";
import type { BlenderSession } from "./session.js";
import { BLACK, planWorld, type WorldPlan } from "./world.js";

/** A frame whose world may still have to be baked. Its lists are files, which frames often share. */
export interface TranslatedFrame {
  seed: number;
  camera: CameraEntry | undefined;
  world: WorldPlan;
  /** The files of the world's images. */
  worldImages: unknown[];
  fog: { material: string; endless: true } | undefined;
  lights: LightDescription[];
  materials: string;
  objects: [still: string, animated: string];
  findings: Findings;
}

/** No name of Blender's has a line break. */
const FOG_MATERIAL = "\nworld";

/** The share of a frame that is exposed. A longer exposure is fitted into one frame's time. */
export const shutterOf = ({ render }: Survey): number =>
  render.use_motion_blur ? Math.min(render.motion_blur_shutter, 1) : 0;

export class FrameExporter {
  readonly #images: ImageExporter;
  readonly #objects: ObjectExporter;
  #lastBlobs = new Set<string>();

  constructor(
    readonly session: BlenderSession,
    readonly survey: Survey,
    readonly layer: ViewLayer,
    readonly store: Store,
    /** A bare model is turned to +Y up and has no world. In a studio, it has no lights either. */
    readonly staging: { isBare: boolean; inStudio: boolean },
    /** Whether motion vectors are wanted. */
    readonly withMotion: boolean,
  ) {
    this.#images = new ImageExporter(session, store);
    this.#objects = new ObjectExporter(survey, session, store);
  }

  async export(frame: number, camera: string | null): Promise<TranslatedFrame> {
    const { session, survey, layer, store } = this;
    const activity = `evaluating frame ${frame}`;
    const dump = await session.ask<FrameDump>({ do: "frame", frame, camera, moments: this.#moments(frame) }, activity);
    const findings = new Findings();
    const warn = (message: string): void => findings.warn(message);
    let usedImages: unknown[] = [];
    const context: ShadingContext = {
      version: session.version,
      groups: dump.groups,
      gain: survey.cycles.film_exposure,
      warn,
      imageOf: async ({ image, image_user }, owner) => {
        const keys =
          image === undefined ? {} : await this.#images.keysOf(dump.images[image], image_user, frame, owner, findings);
        usedImages.push(keys);
        return keys;
      },
    };
    const { isBare, inStudio } = this.staging;
    const world: WorldPlan = layer.use_sky && !isBare ? await planWorld(dump.world, context) : { sky: BLACK };
    const worldImages = usedImages;
    usedImages = [];
    if (dump.view.exposure !== survey.view.exposure || dump.view.gamma !== survey.view.gamma) {
      warn(`Exposure and gamma are animated, and are held at those of frame ${survey.frame_current}.`);
    }

    const override = dump.material_override;
    const materials = new Map<string, ExportedMaterial>();
    for (const name of override === null ? Object.keys(dump.materials) : [override]) {
      materials.set(name, await exportMaterial(name, dump.materials[name], context));
    }
    const withUvs = (material: ExportedMaterial): ExportedMaterial =>
      layer.switches.includes("use_pass_uv")
        ? { ...material, needs: { ...material.needs, default_uv: true } }
        : material;
    for (const [name, material] of materials) materials.set(name, withUvs(material));
    const needs = Object.fromEntries([...materials].map(([name, material]) => [name, material.needs]));
    const { objects } = await session.ask<{ objects: ObjectDump[] }>({ do: "objects", needs, override }, activity);

    const reach = shutterOf(survey) / 2 || Number(this.withMotion);
    const span: [number, number] = [frame - reach, frame + reach];
    const materialOf = (own: string | null): [string, ExportedMaterial] => {
      const name = override ?? own ?? DEFAULT_MATERIAL;
      return [name, getOrInsert(materials, name, () => defaultMaterial(session.version))];
    };
    const addMaterial = (name: string, material: ExportedMaterial): void => void materials.set(name, material);
    const upright = (matrix: Matrix): Matrix => (isBare ? multiply(rotation([1, 0, 0], -90), matrix) : matrix);
    const [entries, lights]: [ObjectDescription[], LightDescription[]] = [[], []];
    for (const object of objects.sort(byName)) {
      const { light, name } = object;
      if (object.has_light_linking) warn(`The light linking of "${name}" is left out.`);
      if (light) {
        const places = inStudio ? [] : matricesOf({ ...object, motion: undefined }, session);
        const pattern = await patternOf(light, name, context);
        const material = pattern && `\nlight ${object.name_full}`;
        if (pattern && material) materials.set(material, pattern);
        for (const [matrix] of places) {
          const entry = exportLight(object, light, upright(matrix), context, material);
          if (entry) lights.push({ ...entry, group: lightGroupOf(object, survey) });
        }
      } else if (layer.use_solid) {
        entries.push(...this.#objects.export(object, { frame, span, materialOf, addMaterial, findings, warn }));
      }
    }
    this.#dropOldBlobs(objects);
    if (isBare) for (const entry of entries) Object.assign(entry, { rotate: [-90, 0, 0], id: undefined });
    if (isBare && lights.length === 0) world.sky = { type: "studio" };
    const view = dump.camera && {
      ...dump.camera,
      matrix: upright(dump.camera.matrix),
      motion: dump.camera.motion.map(upright),
    };

    const patterns = lights.flatMap((light) => ("material" in light && light.material ? light.material : []));
    const used = [...new Set([...entries.flatMap(materialNamesOf), ...patterns])].sort();
    const fog = dump.world && !isBare ? await exportFog(dump.world, context) : undefined;
    if (fog) materials.set(FOG_MATERIAL, fog);
    if (fog) used.push(FOG_MATERIAL);
    const put = (value: unknown): string => store.put(JSON.stringify(value), ".json");
    return {
      seed: (dump.seed + (survey.cycles.use_animated_seed ? frame : 0)) >>> 0,
      camera: view ? exportCamera(view, survey, span, warn) : isBare ? undefined : { up: [0, 0, 1] },
      world,
      worldImages,
      fog: fog && { material: FOG_MATERIAL, endless: true },
      lights,
      materials: put(Object.fromEntries(used.map((name) => [name, materials.get(name)?.entry]))),
      objects: [put(entries.filter(({ animated }) => !animated)), put(entries.filter(({ animated }) => animated))],
      findings,
    };
  }

  /** When the shutter opens, is half way, and closes. Without one, motion vectors need the frames before and after. */
  #moments(frame: number): number[] {
    const { motion_blur_shutter: shutter, motion_blur_position: position } = this.survey.render;
    if (shutterOf(this.survey) === 0) return this.withMotion ? [frame - 1, frame, frame + 1] : [];
    return [0, 0.5, 1].map((share) => frame + shutter * (share - { START: 0, CENTER: 0.5, END: 1 }[position]));
  }

  /** Keeps the scratch folder from growing with the number of frames. */
  #dropOldBlobs(objects: ObjectDump[]): void {
    const blobs = new Set(JSON.stringify(objects).match(/\b[\da-f]{32}\b/g));
    for (const blob of this.#lastBlobs) if (!blobs.has(blob)) this.session.forget(blob);
    this.#lastBlobs = blobs;
  }
}

/** The depsgraph's own order depends on the frames that it has been through. */
function byName(a: ObjectDump, b: ObjectDump): number {
  const [first, second] = [a, b].map(({ instancer, name_full }) => `${instancer?.name_full ?? ""}\0${name_full}`);
  return first < second ? -1 : Number(first > second);
}
