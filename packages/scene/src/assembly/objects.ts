import type { ModelEntry, ObjectEntry } from "../description/schema.js";
import { toVector } from "../description/values.js";
import type { Dicing, Material, Matrix, Mesh, Part, Vector } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { IDENTITY, multiply, rotation, sameNumbers, scale, scaling, translation } from "../math/index.js";
import type { SceneObject, ModelCamera, ModelLight, ModelOutline, Animatable } from "../models/model.js";
import { PLAIN } from "../models/pbr.js";
import { getOrInsert } from "../cache.js";
import { wantsNames } from "../passes.js";
import { loadCopies } from "./binary-objects.js";
import { curveOf, type Curve } from "./keyframes.js";
import type { LoadedFiles } from "./loaded-files.js";
import { materialNameOf, objectNameOf, passSettingsOf } from "./pass-settings.js";
import { materialOf, type ResolvedScene } from "./resolve.js";
import { shapeOf, staticObject } from "./shapes.js";

/** The scene file's objects in world space. */
export interface SceneContents {
  objects: SceneObject[];
  lights: ModelLight[];
  camera?: ModelCamera;
}

export async function loadContents(resolved: ResolvedScene, fps: number, loaded: LoadedFiles): Promise<SceneContents> {
  const { assets, description, entry } = resolved;
  const { materials } = loaded;
  const lightSources = new Set<ModelEntry>(resolved.lightSources);
  const withMaterial = materialOverrider();
  const isNamed = wantsNames(passSettingsOf(resolved));
  const contents: SceneContents = { objects: [], lights: [] };

  for (const object of description.objects) {
    const written = materialOf(object, description);
    const material = written && (await materials.get(written));
    const pose = poseOf(object, fps);
    const { visibleTo, holdout, group } = object;
    const dicing = dicingOf(object, material);
    const materialName = isNamed ? materialNameOf(object) : undefined;
    const labelled = (item: SceneObject): SceneObject => ({
      ...item,
      name: isNamed ? objectNameOf(object, item.name) : undefined,
      ...(isNamed && { asset: "asset" in object ? object.asset : undefined }),
      ...((group ?? item.group) !== undefined && { group }),
    });
    const add = (given: SceneObject): void => {
      const item = isNamed || group || given.name !== undefined ? labelled(given) : given;
      contents.objects.push(
        visibleTo || holdout || dicing ? { ...item, visibleTo: visibleTo ?? item.visibleTo, holdout, dicing } : item,
      );
    };
    if ("span" in object) {
      const copies = await loadCopies(object, material && { material, materialName }, resolved, loaded, fps);
      checkLimit(assets.label(entry), contents.objects.length + copies.length, "instances", LIMITS.instances);
      const isPosed = pose.varies || !sameNumbers(pose.at(0), IDENTITY);
      for (const copy of copies) add(isPosed ? posed(copy, pose) : copy);
      continue;
    }
    if (object.type !== "model") {
      const { shape, transform } = shapeOf(object);
      // A scene may hold a million of these, so one that stays still keeps no more than its matrix.
      const placed = { shape, transform: pose.varies ? transform : multiply(pose.at(0), transform) };
      const item = staticObject(placed, material ?? PLAIN, materialName);
      add(pose.varies ? posed(item, pose) : item);
      continue;
    }

    const outline = resolved.models.get(object) as ModelOutline;
    const model = await outline.load();
    checkLimit(assets.label(entry), contents.objects.length + model.objects.length, "instances", LIMITS.instances);
    const up = resolved.overrides.up ?? object.up;
    const isZUp = up === "z" || (up === "auto" && outline.isZUp);
    const place = <Item extends Animatable>(item: Item): Item => posed(isZUp ? posed(item, Z_UP_TO_Y_UP) : item, pose);
    for (const item of model.objects) add(place(material ? withMaterial(item, material, materialName) : item));
    for (const item of lightSources.has(object) ? model.lights : []) {
      const factor = object.lightScale ?? outline.lightScale ?? 1;
      const light: ModelLight["light"] = (seconds) => {
        const own = item.light(seconds);
        return own && { ...own, intensity: scale(own.intensity, factor), group };
      };
      contents.lights.push(place({ ...item, light }));
    }
    if (resolved.modelCamera?.object === object) contents.camera = place(model.cameras[resolved.modelCamera.index]);
  }
  return contents;
}

/** A sphere, a quad and a box have next to no vertices of their own, so by default they are diced to a pixel. */
function dicingOf(object: ObjectEntry, material: Material | undefined): Dicing | undefined {
  if (object.type === "curves" || object.type === "points") return undefined;
  if (object.edgeLength !== undefined) return { length: object.edgeLength };
  const isDisplaced = material?.type === "nodes" && (material.displacementMethod ?? "bump") !== "bump";
  const pixels = object.dicingRate ?? Number(isDisplaced && ["sphere", "quad", "box"].includes(object.type));
  return pixels > 0 ? { pixels } : undefined;
}

function posed<Item extends Animatable>(item: Item, pose: Curve<Matrix>): Item {
  const transform = (seconds: number): Matrix => multiply(pose.at(seconds), item.transform(seconds));
  return { ...item, transform, animated: item.animated || pose.varies };
}

const still = (transform: Matrix): Curve<Matrix> => ({ at: () => transform, varies: false });

const Z_UP_TO_Y_UP = still(rotation([1, 0, 0], -90));

function poseOf(object: ObjectEntry, fps: number): Curve<Matrix> {
  const { keyframes, translate = [0, 0, 0], rotate = [0, 0, 0], scale: size = 1 } = object;
  if (!keyframes) return still(compose(translate, rotate, toVector(size)));
  const curves = [
    curveOf(keyframes, (key): Vector | undefined => key.translate, translate, fps),
    curveOf(keyframes, (key): Vector | undefined => key.rotate, rotate, fps),
    curveOf(keyframes, (key) => (key.scale === undefined ? undefined : toVector(key.scale)), toVector(size), fps),
  ];
  return {
    at: (seconds) => compose(curves[0].at(seconds), curves[1].at(seconds), curves[2].at(seconds)),
    varies: curves.some(({ varies }) => varies),
  };
}

const AXES: Vector[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function compose(translate: Vector, degrees: Vector, size: Vector): Matrix {
  const turned = AXES.reduce((m, axis, i) => (degrees[i] ? multiply(rotation(axis, degrees[i]), m) : m), scaling(size));
  return multiply(translation(translate), turned);
}

/** Puts another material on a model's parts. Vertex colours belong to the old one, so they go too. */
function materialOverrider(): (item: SceneObject, material: Material, name?: string) => SceneObject {
  const uncolored = new WeakMap<Mesh, Mesh>();
  const overridden = new WeakMap<readonly Part[], Map<Material | string, Part[]>>();
  const strip = (shape: Part["shape"]): Part["shape"] =>
    shape.type === "mesh" && shape.colors
      ? getOrInsert(uncolored, shape, () => ({ ...shape, colors: undefined }))
      : shape;
  const override = (parts: readonly Part[], material: Material, materialName?: string): Part[] => {
    const byMaterial = getOrInsert(overridden, parts, () => new Map<Material | string, Part[]>());
    return getOrInsert(byMaterial, materialName ?? material, () =>
      parts.map(({ shape }) => ({ shape: strip(shape), material, materialName })),
    );
  };
  return (item, material, name) => ({ ...item, parts: (seconds) => override(item.parts(seconds), material, name) });
}
