// glTF-Transform only unpacks compressed and interleaved arrays. As the reader it would drop shear from matrices and
// check no input, and 100,000 nodes would take 2.0 s of CPU and 414 MB, against 0.55 s and 143 MB here.
import type { Image, Light, Matrix } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { clamp, cos, multiply, scale, scaling, tan } from "../../math/index.js";
import { getOrInsert } from "../../cache.js";
import type { ModelReader, Animatable, Projection, SceneObject } from "../model.js";
import { isBlack } from "../pbr.js";
import { Accessors } from "./accessors.js";
import { type MaterialTrack, MeshNodes } from "./mesh-nodes.js";
import { chooseChannels, clipNamesOf, matchBlenderFrames, secondsOf } from "./clips.js";
import { GltfFile } from "./file.js";
import { blenderLightScale } from "./light-units.js";
import { convertMaterial } from "./materials.js";
import { distinctNames } from "./names.js";
import { findParents, Poses, sceneNodes, visibilityOf } from "./nodes.js";
import { Pointers } from "./pointers.js";
import { checkTriangleCount, hasSurface } from "./primitives.js";
import type { GltfCamera, GltfLight, GltfPrimitive } from "./schema.js";
import { applyVariant, variantsOf } from "./variants.js";

export const readGltf: ModelReader = async (bytes, { name, assets, clip, variant, fps, withMaterials }) => {
  const file = new GltfFile(bytes, name, assets);
  const parents = findParents(file);
  applyVariant(file, variant);
  const channels = matchBlenderFrames(file, chooseChannels(file, clip), fps);
  const pointers = new Pointers(file, channels);
  const { all, shown } = sceneNodes(file, parents, pointers);
  const primitives = shownPrimitives(file, shown);
  const imageIndices = withMaterials ? imagesOf(pointers, primitives) : [];
  await file.findFiles(imageIndices);

  // KHR_node_visibility hides meshes and lights, but no camera.
  const cameras = all
    .flatMap((node) => {
      const index = file.json.nodes[node].camera;
      return index === undefined ? [] : { node, index, camera: file.get("cameras", index) };
    })
    .sort((a, b) => a.index - b.index);
  const lights = shown.flatMap((node) => {
    const index = file.json.nodes[node].extensions?.KHR_lights_punctual?.light;
    if (index === undefined) return [];
    const written = file.pick(file.json.extensions?.KHR_lights_punctual?.lights ?? [], index, "lights");
    return isBlack(convertLight(pointers.withOnes(written)).intensity) ? [] : { node, written };
  });
  const lightScale = blenderLightScale(file, [...new Set(lights.map(({ written }) => written))]);

  const cameraNames = distinctNames(
    cameras.map(({ node, index, camera }) => file.json.nodes[node].name || camera.name || `${index}`),
  );

  return {
    cameras: cameras.map(({ index, camera }, i) => ({
      names: [cameraNames[i], camera.name, `${index}`].filter((known) => known !== undefined),
      aspect: aspectOf(camera),
    })),
    hasLights: lights.length > 0,
    lightScale,
    hasUnknownLightUnits: lightScale === undefined,
    variants: variantsOf(file),
    clips: clipNamesOf(file),
    seconds: secondsOf(file, channels),
    async load() {
      const accessors = await Accessors.read(file);
      const images = new Map<number, Image | undefined>();
      for (const index of imageIndices) images.set(index, await file.image(index));
      const imageAt = (image: number): Image | undefined => images.get(image);
      const materials = new Map<number | undefined, MaterialTrack>();
      const materialAt = (written: number | undefined): MaterialTrack => {
        const index = withMaterials ? written : undefined;
        return getOrInsert(materials, index, () => {
          const source = index === undefined ? undefined : file.get("materials", index);
          const { material, secondUvSet } = convertMaterial(file, source && pointers.withOnes(source), imageAt);
          const name = source && (source.name || `material_${index}`);
          if (!source || !pointers.animates(source)) return { at: () => material, varies: false, secondUvSet, name };
          const at = pointers.play(source, accessors, (now) => convertMaterial(file, now, imageAt).material);
          return { at, varies: true, secondUvSet, name };
        });
      };
      const poses = new Poses(file, parents, accessors, channels);
      const meshNodes = new MeshNodes(file, accessors, poses, pointers, materialAt);
      const visibility = visibilityOf(pointers, parents, accessors);
      const moving = (node: number): Animatable => ({ transform: (seconds) => poses.world(node, seconds) });
      return {
        objects: shown.flatMap((node) => meshNodes.objectsOf(node).map((item) => shownWhen(item, visibility(node)))),
        cameras: cameras.map(({ node, camera }) => ({
          ...moving(node),
          projection: pointers.play(camera, accessors, projectionOf),
        })),
        lights: lights.map(({ node, written }) => {
          const [lightAt, isShown] = [pointers.play(written, accessors, convertLight), visibility(node)];
          return { ...moving(node), light: (seconds) => (isShown?.(seconds) === false ? undefined : lightAt(seconds)) };
        }),
      };
    },
  };
};

const SCALED_AWAY: Matrix = scaling([0, 0, 0]);

function shownWhen(object: SceneObject, isShown: ((seconds: number) => boolean) | undefined): SceneObject {
  if (!isShown) return object;
  const transform = (seconds: number): Matrix =>
    isShown(seconds) ? object.transform(seconds) : multiply(object.transform(seconds), SCALED_AWAY);
  return { ...object, transform, animated: true };
}

/** Also refuses more of them, or more instances, than the limits allow. */
function shownPrimitives(file: GltfFile, shown: number[]): GltfPrimitive[] {
  const meshes = new Set<number>();
  let instances = 0;
  for (const node of shown) {
    const { mesh, extensions } = file.json.nodes[node];
    if (mesh === undefined) continue;
    meshes.add(mesh);
    const [copies] = Object.values(extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
    instances += copies === undefined ? 1 : file.get("accessors", copies).count;
  }
  checkLimit(file.label, instances, "instances", LIMITS.instances);
  const all = [...meshes].flatMap((mesh) => file.get("meshes", mesh).primitives);
  const surfaces = all.filter(hasSurface);
  if (surfaces.length < all.length) file.warn("points and lines have no surface, and are left out.");
  checkTriangleCount(file, surfaces);
  return surfaces;
}

/** Converts each material with blank images, to learn which it asks for. */
function imagesOf(pointers: Pointers, primitives: GltfPrimitive[]): number[] {
  const { file } = pointers;
  const asked = new Set<number>();
  for (const material of new Set(primitives.map((primitive) => primitive.material))) {
    if (material === undefined) continue;
    convertMaterial(file, pointers.withOnes(file.get("materials", material)), (index) => {
      asked.add(index);
      return {} as Image;
    });
  }
  return [...asked];
}

function aspectOf(camera: GltfCamera): number | undefined {
  if (camera.type === "perspective") return camera.perspective.aspectRatio;
  return Math.abs(camera.orthographic.xmag / camera.orthographic.ymag);
}

/** A spline may take a value past its range. */
function projectionOf(camera: GltfCamera): Projection {
  if (camera.type === "perspective")
    return { type: "perspective", tanHalfFov: tan(clamp(camera.perspective.yfov, 1e-9, Math.PI - 1e-9) / 2) };
  return { type: "orthographic", halfHeight: Math.abs(camera.orthographic.ymag) || 1e-9 };
}

function convertLight({ type, color, intensity, spot }: GltfLight): Light {
  const [r, g, b] = scale(color, Math.max(intensity, 0)).map((channel) => clamp(channel, 0, LIMITS.magnitude));
  const common = { intensity: [r, g, b] as const, shadows: true };
  const direction = [0, 0, -1] as const;
  if (type === "directional") return { ...common, type, direction, sinRadius: 0 };
  const outer = clamp(spot.outerConeAngle, 1e-4, Math.PI / 2);
  const cone = { direction, cosInner: cos(clamp(spot.innerConeAngle, 0, outer)), cosOuter: cos(outer) };
  const bulb = { position: [0, 0, 0], falloff: "inverse-square", radius: 0, marker: 0 } as const;
  return { ...common, ...bulb, type: "point", cone: type === "spot" ? cone : undefined };
}
