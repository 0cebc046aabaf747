import { atan2, type Bool, type Float, sinCosTurns, type Vec3, vec3 } from "@rayfarm/jit";
import type { CameraFeatures, StagedCamera } from "./record.js";

/** A pinhole's ray, in the camera's space. Focus and clipping distances are in lengths of `toward`. */
export interface Sight {
  from?: Vec3;
  toward: Vec3;
  /** Absent: the whole film sees something. */
  sees?: Bool;
}

/** Each takes a point of the film, in the units that `filmOf` gives it. */
export const PROJECTIONS: Record<CameraFeatures["projection"], (x: Float, y: Float, camera: StagedCamera) => Sight> = {
  perspective: (x, y) => ({ toward: vec3(x, y, -1) }),
  orthographic: (x, y) => ({ from: vec3(x, y, 0), toward: vec3(0, 0, -1) }),
  equirectangular(x, y) {
    const [longitude, latitude] = [sinCosTurns(x), sinCosTurns(y)];
    return { toward: vec3(longitude.sin.mul(latitude.cos), latitude.sin, longitude.cos.mul(latitude.cos).neg()) };
  },
  /** The radius is the angle from the axis. */
  equidistant(x, y, { rim }) {
    const radius = x.square().add(y.square()).sqrt().max(1e-12);
    const { sin, cos } = sinCosTurns(radius);
    return { toward: vec3(x.mul(sin.div(radius)), y.mul(sin.div(radius)), cos.neg()), sees: radius.le(rim) };
  },
  /** The radius is the sine of half that angle. */
  equisolid(x, y, { rim }) {
    const squared = x.square().add(y.square());
    const across = squared.oneMinus().max(0).sqrt().mul(2);
    return { toward: vec3(x.mul(across), y.mul(across), squared.mul(2).sub(1)), sees: squared.le(rim.square()) };
  },
};

const TURN = 2 * Math.PI;

/** The other way: the point of the film that sees a point in the camera's space. */
export const FILM_POINTS: Record<CameraFeatures["projection"], (point: Vec3) => { x: Float; y: Float }> = {
  perspective: (point) => point.div(point.z.neg().max(1e-12)),
  orthographic: (point) => point,
  equirectangular: ({ x, y, z }) => ({
    x: atan2(x, z.neg()).div(TURN),
    y: atan2(y, x.square().add(z.square()).sqrt()).div(TURN),
  }),
  equidistant(point) {
    const across = point.x.square().add(point.y.square()).sqrt().max(1e-20);
    return point.mul(atan2(across, point.z.neg()).div(across.mul(TURN)));
  },
  equisolid(point) {
    const toward = point.normalize();
    return toward.div(toward.z.oneMinus().mul(2).sqrt().max(1e-20));
  },
};

export const isPanoramic = ({ projection }: CameraFeatures): boolean =>
  projection !== "perspective" && projection !== "orthographic";
