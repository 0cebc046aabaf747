// Mends the view of a scene that would give an empty picture, and says what it did.
import type { Camera, Instance } from "../frame.js";
import { IDENTITY } from "../math/index.js";
import type { ModelCamera } from "../models/model.js";
import { sizeOf, union } from "./box.js";
import { rigCamera, type CameraRig } from "./camera.js";
import { withoutDome } from "./enclosures.js";
import { Extent } from "./extent.js";
import type { ResolvedScene } from "./resolve.js";
import { withoutStrays } from "./strays.js";
import { isInView, isPitchBlack, isSpeck, whyUnseen } from "./visibility.js";

/** An animation that spans more than this many times its first pose leaves that pose too small for a still. */
const MOST_TRAVEL = 3;

export interface ViewRequest {
  fps: number;
  aspect: number;
  modelCamera?: ModelCamera;
  /** The moments at which the animation is looked at, from 0 up. */
  moments: number[];
  instancesAt: (seconds: number) => Instance[];
  warn: (problem: string) => void;
}

export function chooseCamera(resolved: ResolvedScene, request: ViewRequest): CameraRig {
  const { fps, aspect, modelCamera, moments, instancesAt, warn } = request;
  const measure = (): Extent => measureSubject(resolved, request);
  let rig = rigCamera(resolved, { fps, aspect, modelCamera, measure });
  const first = instancesAt(0);
  const cameraAt = (seconds: number): Camera => ({ transform: rig.transform(seconds), ...rig.lens(seconds) });
  const sees = (seconds: number): boolean => {
    const [camera, instances] = [cameraAt(seconds), seconds === 0 ? first : instancesAt(seconds)];
    return isInView(camera, aspect, instances) && !isSpeck(camera, instances);
  };
  if (!rig.framing && first.length > 0 && !moments.some(sees)) {
    const problem = isSpeck(cameraAt(0), first)
      ? "everything is a speck from the camera"
      : "no object is in the camera's view";
    if (resolved.isBareModel && modelCamera && resolved.description.camera?.name === undefined) {
      warn(`${problem}, so the model is framed anew. --view chooses the side.`);
      rig = rigCamera(resolved, { fps, aspect, measure });
    } else {
      warn(`${problem}. Move the camera, or give --view three-quarter to frame everything.`);
    }
  }
  if (resolved.description.objects.length === 0 && resolved.environment.type === "studio") {
    warn("it has no objects, so the picture is the studio's backdrop.");
  }
  const cause = moments.length === 1 && whyUnseen(cameraAt(0), first);
  if (cause) warn(`nothing can be seen: ${cause}`);
  if (
    resolved.isBareModel &&
    first.length > 0 &&
    first.every(({ parts }) => parts.every(({ material }) => isPitchBlack(material)))
  ) {
    warn("every material is pure black. To see its shape, give the model a material in a scene file.");
  }
  return rig;
}

function measureSubject(
  { overrides, description, isBareModel }: ResolvedScene,
  { moments, instancesAt, warn }: ViewRequest,
): Extent {
  const first = instancesAt(0);
  const later = moments.slice(1).flatMap((seconds) => instancesAt(seconds).filter(({ animated }) => animated));
  const extent = withoutDome(new Extent([...later, ...first]));
  if (later.length > 0) {
    const pose = withoutDome(new Extent(first));
    const [travel, size] = [extent, pose].map((each) => sizeOf(union(each.boxes(IDENTITY))));
    if (pose.isEmpty || !(travel > MOST_TRAVEL * size)) return extent;
    if (overrides.still && !overrides.turntable && description.animation?.frames === undefined) return pose;
    warn("the view holds its whole animation, so it looks small. For a still, give --clip none.");
    return extent;
  }
  const subject = withoutStrays(extent);
  if (subject) warn("a few triangles lie far from the rest, and are left out of the framing.");
  else if (isBareModel && !extent.isEmpty && isSparse(extent)) {
    warn("its triangles are so thin or so far apart that they hardly show. Give it a camera in a scene file.");
  }
  return subject ?? extent;
}

function isSparse(extent: Extent): boolean {
  const size = sizeOf(union(extent.boxes(IDENTITY)));
  return extent.mostArea() <= 0.01 * size * size;
}
