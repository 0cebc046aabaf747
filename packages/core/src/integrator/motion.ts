/** Motion vectors: where the cameras of the frames before and after see a vertex's point. */
import { type Float, float, type Int, variable, type Vec3, when } from "@rayfarm/jit";
import { FILM_POINTS } from "../camera/projections.js";
import { type CameraFeatures, type StagedCamera, stagedCamera } from "../camera/record.js";
import type { ScreenOffset } from "../film/pass.js";
import { Affine, toLocalAt, toWorldAt } from "../geometry/affine.js";
import { TrianglePoint } from "../geometry/attributes.js";
import { labelsAt, Travel, travelMapOffset } from "../geometry/labels.js";
import { Vertex as MeshVertex } from "../geometry/layout.js";
import { poseTimeOf } from "../geometry/poses.js";
import { globals } from "../globals.js";
import type { ShaderVariant } from "../shading/variants.js";
import { weightsAt } from "../shapes/mesh.js";
import type { Path } from "./state.js";
import { Vertex } from "./vertex.js";

/** In pixels. A point that passes beside the camera would go any distance. */
const FURTHEST = 1e4;

const MOMENTS = ["cameraNow", "cameraBefore", "cameraAfter"] as const;

/** The vertex's point in mid-shutter, and in the frames before and after. */
function placesOf(path: Path, { shape, instanced }: ShaderVariant): Vec3[] {
  const { position, part, instance, triangle, time: moment } = path.read(Vertex);
  if (!instanced) return [position, position, position];
  const time = path.scene.features.motion ? moment : undefined;
  const places = [position, position, position].map((place) => variable(place));
  const { travel } = labelsAt(part);
  when(travel.ne(0), () => {
    const local = toLocalAt(instance, time).point(position);
    const pose = shape.deforms === true && time !== undefined ? poseTimeOf(instance, time) : undefined;
    const point =
      shape.type === "mesh"
        ? new TrianglePoint({ size: MeshVertex.size }, triangle, (corners) => weightsAt(local, corners), pose)
        : undefined;
    const deformed = (offset: Int): Vec3 =>
      local.add(point?.blendVectors(point.rowsAt(offset).map(({ xyz }) => xyz)).where(offset.ne(0), 0) ?? 0);
    const { previous, next } = Travel.at(travel).read();
    places[0].set(toWorldAt(instance, undefined).point(local));
    [previous, next].forEach((offset, side) =>
      places[side + 1].set(Affine.at(travel, travelMapOffset(side)).point(deformed(offset))),
    );
  });
  return places.map((place) => place.get());
}

/** From the picture's middle. `turn` is the width of a whole turn, for a picture that goes all round. */
function pixelOf({ projection }: CameraFeatures, camera: StagedCamera, point: Vec3): ScreenOffset & { turn: Float } {
  const { x, y } = FILM_POINTS[projection](Affine.at(camera.keys).inverse().point(point));
  const pixelSize = camera.halfHeight.mul(2).div(globals().get("height").toFloat());
  const across = pixelSize.mul(camera.stretch).reciprocal();
  return { x: x.sub(camera.shiftX).mul(across), y: y.sub(camera.shiftY).div(pixelSize), turn: across };
}

export function motionAt(path: Path, variant: ShaderVariant): [ScreenOffset, ScreenOffset] {
  const { camera } = path.scene.features;
  const [now, ...others] = placesOf(path, variant).map((place, index) =>
    pixelOf(camera, stagedCamera(MOMENTS[index]), place),
  );
  const perFrame = (pixels: Float): Float => {
    const scaled = pixels.mul(globals().get("motionScale"));
    return scaled.eq(scaled).select(scaled.clamp(-FURTHEST, FURTHEST), 0);
  };
  const [previous, next] = others.map(({ x, y }) => {
    const across = x.sub(now.x);
    // The shorter way round.
    const turns = camera.projection === "equirectangular" ? across.div(now.turn).add(0.5).floor() : float(0);
    return { x: perFrame(across.sub(now.turn.mul(turns))), y: perFrame(y.sub(now.y)) };
  });
  return [previous, next];
}
