// The rules of a scene file that involve more than one value.
import { checkGraph } from "../graph/links.js";
import { cross, length, normalize, subtract } from "../math/index.js";
import { isModel, MODEL_EXTENSIONS } from "../models/formats.js";
import type { Document, Path } from "../text/document.js";
import { quote, suggest } from "../text/text.js";
import { problemAt } from "../text/validate.js";
import type { Vector } from "../frame.js";
import type { CameraEntry } from "./camera-schema.js";
import type { LightEntry } from "./light-schema.js";
import type { CurvesEntry, Description, ObjectEntry } from "./schema.js";
import { toPair, toVector } from "./values.js";

/** Throws, about the value at this path below the entry in hand. */
type Refuse = (path: Path, problem: string) => never;

const fills = (material: Description["materials"][string]): boolean =>
  material.type === "volume" || (material.type === "nodes" && material.volume !== undefined);

export function checkConsistency(description: Description, document: Document): void {
  const { camera, environment, objects, lights, materials } = description;
  const below =
    (...base: Path): Refuse =>
    (path, problem) => {
      throw problemAt(document, [...base, ...path], problem);
    };
  const fogName = description.fog?.material;
  if (fogName !== undefined) {
    const names = Object.keys(materials).filter((name) => fills(materials[name]));
    if (!names.includes(fogName))
      below("fog")(
        ["material"],
        `is ${quote(fogName)}, but no material of that name has a volume. ${suggest(fogName, names)}`,
      );
  }
  if (camera) checkCamera(camera, below("camera"));
  for (const [name, material] of Object.entries(materials)) {
    if (material.type === "nodes") checkGraph(material, below("materials", name));
  }
  checkKeyframes(environment?.keyframes, below("environment"));
  checkKeyframes(environment?.backdrop?.keyframes, below("environment", "backdrop"));
  objects.forEach((object, i) => checkObject(object, materials, below("objects", i)));
  lights.forEach((light, i) => checkLight(light, materials, below("lights", i)));
}

export function areParallel(a: Vector, b: Vector): boolean {
  return length(cross(normalize(a), normalize(b))) < 1e-7;
}

function checkKeyframes(keyframes: readonly { frame: number }[] = [], refuse: Refuse): void {
  const late = keyframes.findIndex(({ frame }, i) => i > 0 && frame <= keyframes[i - 1].frame);
  if (late > 0)
    refuse(["keyframes", late, "frame"], `should be after the key before, at ${keyframes[late - 1].frame}.`);
}

function checkCamera(camera: CameraEntry, refuse: Refuse): void {
  const { keyframes = [] } = camera;
  checkKeyframes(keyframes, refuse);
  const gives = (key: keyof (typeof keyframes)[number] & keyof CameraEntry): boolean =>
    [camera, ...keyframes].some((view) => view[key] !== undefined);
  if (gives("position") && camera.name !== undefined) refuse(["name"], "cannot go with a position. Remove one.");
  if (gives("lookAt") && !gives("position")) refuse(["lookAt"], "needs a position to look from.");
  if (camera.type !== "orthographic" && gives("height")) refuse(["height"], "needs type: orthographic.");
  if (camera.type !== "fisheye" && camera.focalLength) refuse(["focalLength"], "needs type: fisheye. Give a fov.");
  for (const key of ["longitude", "latitude"] as const) {
    if (camera.type !== "equirectangular" && camera[key]) refuse([key], "needs type: equirectangular.");
  }
  [camera, ...keyframes].forEach(({ fov = 0, near = camera.near ?? 0, far = camera.far ?? Infinity }, i) => {
    const base = i === 0 ? [] : ["keyframes", i - 1];
    if (fov >= 180 && camera.type !== "fisheye") refuse([...base, "fov"], `is ${fov}. It should be below 180.`);
    if (near >= far) refuse([...base, "near"], `should be below far, which is ${far}.`);
  });

  // Keyframed views are checked as each frame is made.
  if (keyframes.length > 0 || !camera.position) return;
  const forward = subtract(camera.lookAt ?? [0, 0, 0], camera.position);
  if (length(forward) === 0) refuse(["lookAt"], "is the camera's own position. Give a point in front of it.");
  if (camera.up && areParallel(camera.up, forward)) refuse(["up"], "lies along the view. Give a direction across it.");
}

const nameChecker =
  (materials: Description["materials"], refuse: Refuse) =>
  (name: string, path: Path): void => {
    if (Object.hasOwn(materials, name)) return;
    refuse(path, `is ${quote(name)}, which is not in materials. ${suggest(name, Object.keys(materials))}`);
  };

function checkObject(object: ObjectEntry, materials: Description["materials"], refuse: Refuse): void {
  const { material } = object;
  checkKeyframes(object.keyframes, refuse);
  if (typeof material === "object" && material.type === "nodes") {
    checkGraph(material, (path, problem) => refuse(["material", ...path], problem));
  }
  const checkName = nameChecker(materials, refuse);
  if (typeof material === "string") checkName(material, ["material"]);
  if (object.type === "binary-mesh") object.materials.forEach((name, i) => checkName(name, ["materials", i]));
  if ("span" in object && object.matrices && object.instances)
    refuse(["matrices"], "cannot go with instances. Remove one.");
  if (object.type === "curves" || object.type === "points") checkCurves(object, refuse);
  if (object.type === "model" && !isModel(object.file)) {
    refuse(["file"], `is ${quote(object.file)}. A model's name ends in one of ${MODEL_EXTENSIONS}.`);
  }
  if (object.type === "quad" && areParallel(object.u, object.v)) refuse(["v"], "lies along u, which leaves no area.");
  if (object.type === "box" && toVector(object.size).some((side) => side <= 0)) refuse(["size"], "should be above 0.");
  if (object.type === "mesh") {
    const count = object.positions.length;
    const stray = object.triangles.findIndex((corners) => corners.some((corner) => corner >= count));
    if (stray >= 0) refuse(["triangles", stray], `points past the ${count} positions, which count from 0.`);
    for (const key of ["normals", "uvs"] as const) {
      if ((object[key]?.length ?? count) !== count) refuse([key], `should have ${count} items, as positions has.`);
    }
  }
}

function checkCurves(object: CurvesEntry, refuse: Refuse): void {
  const [key, list] = object.type === "curves" ? ["strands", object.strands] : ["points", object.points];
  const given = object as unknown as Partial<Record<string, unknown[]>>;
  if (object.file !== undefined) {
    const written = [key, "radius", "uvs", "colors", "children"].find((name) => given[name] !== undefined);
    if (written !== undefined) refuse([written], "cannot go with a file. Remove one.");
  } else if (list === undefined) refuse([], `needs ${key} or a file.`);
  else if (object.deformed) refuse(["deformed"], "needs a file.");
  for (const name of ["uvs", "colors"]) {
    if (list && (given[name] ?? list).length !== list.length)
      refuse([name], `should have ${list.length} items, as ${key} has.`);
  }
}

/** Whether the light, or any of its keyframes, gives this key. */
const hasKey = (light: LightEntry, key: string): boolean =>
  [light, ...(light.keyframes ?? [])].some((values) => (values as Record<string, unknown>)[key] !== undefined);

const SPHERE_KEYS = ["shape", "blend", "scale", "smooth", "material"];

/** Whether a point or spot light is of Blender's kind. */
export const isSphereLight = (light: LightEntry): boolean => SPHERE_KEYS.some((key) => hasKey(light, key));

function checkLight(light: LightEntry, materials: Description["materials"], refuse: Refuse): void {
  checkKeyframes(light.keyframes, refuse);
  if ((light.type === "point" || light.type === "spot") && light.marker > 0 && isSphereLight(light)) {
    refuse(["marker"], `cannot go with ${SPHERE_KEYS.join(", ")}. To see the light, add camera to its visibleTo.`);
  }
  if (light.type !== "spot" && light.type !== "area") return;
  if (light.material !== undefined) nameChecker(materials, refuse)(light.material, ["material"]);
  if (light.type === "spot") {
    const { innerAngle = 0, outerAngle } = light;
    if (innerAngle > outerAngle) refuse(["innerAngle"], `is over outerAngle, which is ${outerAngle}.`);
    if (hasKey(light, "blend") && hasKey(light, "innerAngle"))
      refuse(["blend"], "cannot go with innerAngle. Remove one.");
  } else if (light.shape === "square" || light.shape === "disk") {
    const sizes = [light, ...(light.keyframes ?? [])].map(({ size = 1 }) => toPair(size));
    const wider = light.shape === "disk" ? "ellipse" : "rectangle";
    if (sizes.some(([width, height]) => width !== height))
      refuse(["size"], `has two lengths, which needs shape: ${wider}.`);
  }
  if (hasKey(light, "lookAt") && hasKey(light, "direction"))
    refuse(["lookAt"], "cannot go with a direction. Remove one.");
  if (light.lookAt && length(subtract(light.lookAt, light.position)) === 0)
    refuse(["lookAt"], "is the light's own position.");
}
