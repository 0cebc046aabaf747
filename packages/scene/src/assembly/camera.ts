import { areParallel } from "../description/consistency.js";
import type { CameraEntry } from "../description/camera-schema.js";
import type { Lens, Matrix, Vector } from "../frame.js";
import { column, length, lookAlong, scale, subtract } from "../math/index.js";
import type { ModelCamera } from "../models/model.js";
import { parseView, type View } from "../settings.js";
import { problemAt } from "../text/validate.js";
import type { Extent } from "./extent.js";
import { findSubject, type Subject } from "./floor.js";
import { frame, uprightBasis, type Framing } from "./framing.js";
import { animate } from "./keyframes.js";
import { fittedSide, lensOf, tanHalf } from "./lens.js";
import { backgroundOf, type ResolvedScene } from "./resolve.js";

export interface CameraRig {
  /** Rigid. */
  transform(seconds: number): Matrix;
  lens(seconds: number): Lens;
  /** The world's up, as the camera has it. */
  up: Vector;
  /** What a turntable goes around. */
  pivot: Vector;
  /** Set if the view was found by framing. */
  framing?: Framing;
  /** Set if framing left out a floor. */
  subject?: Subject;
}

const DEFAULT_FOV = 40;
/** A longer lens flatters a single object. */
const FRAMING_FOV = 30;
/** Rounding a size to whole pixels changes its shape by less than this factor. */
const SAME_SHAPE = 1.01;

/** The scene file's camera, else a model's, else one that frames `measure()`. Its lens settings apply to all three. */
export function rigCamera(
  resolved: ResolvedScene,
  {
    fps,
    aspect,
    modelCamera,
    measure,
  }: { fps: number; aspect: number; modelCamera?: ModelCamera; measure: () => Extent },
): CameraRig {
  const entry: CameraEntry = resolved.description.camera ?? {};
  const entryAt = animate(entry, fps);
  const vector = (key: "position" | "lookAt" | "up", seconds: number): Vector | undefined => entryAt(seconds)[key];
  const side = fittedSide(entry, aspect);
  // An orthographic view is framed as a very long lens would be, and a panorama as a plain one.
  const framingFov = entry.type === "orthographic" ? 2 : entry.type === "fisheye" ? undefined : entryAt(0).fov;

  const up = vector("up", 0) ?? [0, 1, 0];
  const whole = vector("position", 0) || modelCamera ? undefined : measure();
  const subject = whole && findSubject(whole, up);
  const turning = resolved.overrides.turntable !== undefined;
  const framing =
    whole &&
    frame(subject?.extent ?? whole, {
      up,
      aspect: aspect * (entry.pixelAspect ?? 1),
      tanHalfFov: tanHalf(framingFov ?? FRAMING_FOV) / side,
      turning,
      grounded: subject !== undefined,
      wholeShadow:
        hasGround(resolved) && (resolved.overrides.transparent === true || backgroundOf(resolved) !== undefined),
      view: viewOf(resolved),
      margin: resolved.overrides.margin,
    });
  const positionAt = (seconds: number): Vector => framing?.position ?? vector("position", seconds) ?? [0, 0, 0];
  const lookAt = (seconds: number): Vector => framing?.lookAt ?? vector("lookAt", seconds) ?? [0, 0, 0];

  const transform = (seconds: number): Matrix => {
    if (modelCamera) {
      const m = modelCamera.transform(seconds);
      return aim(column(m, 3), scale(column(m, 2), -1), column(m, 1));
    }
    const forward = subtract(lookAt(seconds), positionAt(seconds));
    const givenUp = vector("up", seconds);
    if (!framing && (length(forward) === 0 || (givenUp && areParallel(givenUp, forward)))) {
      const problem = `make it look at its own position, or along up, near frame ${Math.round(seconds * fps) + 1}.`;
      throw problemAt(resolved.document, ["camera", "keyframes"], problem);
    }
    return aim(positionAt(seconds), forward, framing?.up ?? givenUp ?? up);
  };

  // A picture narrower than the model's camera shows more above and below, and no less at the sides.
  const narrowing = (resolved.modelCamera?.aspect ?? 0) / aspect;
  const widening = narrowing > SAME_SHAPE && Number.isFinite(narrowing) ? narrowing : 1;
  const lens = (seconds: number): Lens => {
    const own = modelCamera?.projection(seconds);
    return lensOf(entryAt(seconds), aspect, {
      type: own?.type,
      tanHalfFov:
        own?.type === "perspective" ? own.tanHalfFov * widening : tanHalf(framing ? FRAMING_FOV : DEFAULT_FOV) / side,
      halfHeight: own?.type === "orthographic" ? own.halfHeight * widening : framing?.halfHeight,
      distance: length(subtract(lookAt(seconds), column(transform(seconds), 3))) || 1,
    });
  };
  return { transform, lens, up, pivot: framing?.center ?? lookAt(0), framing, subject };
}

export const hasGround = ({ overrides, isBareModel }: ResolvedScene): boolean =>
  overrides.ground ?? (overrides.turntable !== undefined && isBareModel);

/** A view that followed the subject's shape would undo a turn that the scene file gives a model. */
function viewOf({ overrides, description }: ResolvedScene): View | undefined {
  const isTurned = description.objects.some((object) => object.type === "model" && object.rotate !== undefined);
  return parseView(overrides.view ?? (isTurned ? "three-quarter" : ""));
}

/** Looking straight down with no `up` given, the top of the picture is the world's back. */
function aim(position: Vector, forward: Vector, up: Vector): Matrix {
  if (length(forward) === 0) return aim(position, [0, 0, -1], up);
  if (!areParallel(forward, up)) return lookAlong(position, forward, up);
  return lookAlong(position, forward, scale(column(uprightBasis(forward), 2), forward[1] < 0 ? -1 : 1));
}
