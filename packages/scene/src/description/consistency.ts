// The rules of a scene file that involve more than one value.
import { checkGraph } from "../graph/links.js";
import { cross, length, normalize, subtract } from "../math/index.js";
import { isModel, MODEL_EXTENSIONS } from "../models/formats.js";
import type { Document, Path } from "../text/document.js";
import { quote, suggest } from "../text/text.js";
import { problemAt } from "../text/validate.js";
import type { Vector } from "../frame.js";
import type { CameraEntry, Description, LightEntry, ObjectEntry } from "./schema.js";
import { toVector } from "./values.js";

/** Throws, about the value at this path below the entry in hand. */
type Refuse = (path: Path, problem: string) => never;

export function checkConsistency({ camera, objects, lights, materials }: Description, document: Document): void {
  const below =
    (...base: Path): Refuse =>
    (path, problem) => {
      throw problemAt(document, [...base, ...path], problem);
    };
  if (camera) checkCamera(camera, below("camera"));
  for (const [name, material] of Object.entries(materials)) {
    if (material.type === "nodes") checkGraph(material, below("materials", name));
  }
  objects.forEach((object, i) => checkObject(object, materials, below("objects", i)));
  lights.forEach((light, i) => checkLight(light, below("lights", i)));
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
  if (camera.type === "orthographic" && gives("lensRadius")) refuse(["lensRadius"], "needs a perspective camera.");

  // Keyframed views are checked as each frame is made.
  if (keyframes.length > 0 || !camera.position) return;
  const forward = subtract(camera.lookAt ?? [0, 0, 0], camera.position);
  if (length(forward) === 0) refuse(["lookAt"], "is the camera's own position. Give a point in front of it.");
  if (camera.up && areParallel(camera.up, forward)) refuse(["up"], "lies along the view. Give a direction across it.");
}

function checkObject(object: ObjectEntry, materials: Description["materials"], refuse: Refuse): void {
  const { material } = object;
  checkKeyframes(object.keyframes, refuse);
  if (typeof material === "object" && material.type === "nodes") {
    checkGraph(material, (path, problem) => refuse(["material", ...path], problem));
  }
  const checkName = (name: string, path: Path): void => {
    if (Object.hasOwn(materials, name)) return;
    refuse(path, `is ${quote(name)}, which is not in materials. ${suggest(name, Object.keys(materials))}`);
  };
  if (typeof material === "string") checkName(material, ["material"]);
  if (object.type === "binary-mesh") {
    object.materials.forEach((name, i) => checkName(name, ["materials", i]));
    if (object.matrices && object.instances) refuse(["matrices"], "cannot go with instances. Remove one.");
  }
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

function checkLight(light: LightEntry, refuse: Refuse): void {
  if (light.type !== "spot") return;
  if (light.innerAngle > light.outerAngle) refuse(["innerAngle"], `is over outerAngle, which is ${light.outerAngle}.`);
  if (!light.lookAt) return;
  if (light.direction) refuse(["lookAt"], "cannot go with a direction. Remove one.");
  if (length(subtract(light.lookAt, light.position)) === 0) refuse(["lookAt"], "is the light's own position.");
}
