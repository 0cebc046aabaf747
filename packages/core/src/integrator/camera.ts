import { type Bool, bool, type Float, float, type Int, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { FAR, RayKind } from "../bvh/ray.js";
import { sampleAperture } from "../camera/aperture.js";
import { FILTERS } from "../camera/filter.js";
import { isPanoramic, PROJECTIONS } from "../camera/projections.js";
import { stagedCamera } from "../camera/record.js";
import { Affine } from "../geometry/affine.js";
import { globals } from "../globals.js";
import { Sampler } from "../sampler/sampler.js";
import { GROUPS } from "../sampler/sobol-table.js";
import type { KernelFeatures } from "./features.js";
import { type CameraRay, type Path, pathState } from "./state.js";

const Blind = pathState({ blind: "bool" }, ({ distance }) => ({ blind: float(distance).eq(0) }));

/** Whether the sample lies outside a fisheye's circle, where the picture is opaque black. */
export function isBlind(path: Path): Bool {
  const { projection } = path.scene.features.camera;
  return projection === "equidistant" || projection === "equisolid" ? path.read(Blind).blind : bool(false);
}

/** A panorama's lens faces along each ray, with its width as near to the camera's x as can be. */
function lensBasis(toward: Vec3): Basis {
  const up = toward.cross(vec3(-1, 0, 0));
  const y = up.normalize().where(up.lengthSquared().gt(1e-12), vec3(0, 1, 0));
  return new Basis(toward.cross(y), y, toward.neg());
}

/** The first ray of one sample of the pixel (x, y). One that sees nothing, outside a fisheye's circle, has no length. */
export function cameraRay({ camera: features, motion }: KernelFeatures, x: Int, y: Int, sample: Int): CameraRay {
  const camera = stagedCamera();
  const { width, height } = globals().read();
  const sampler = new Sampler(Sampler.pixelSeed(x, y, sample), sample);
  const random = sampler.numbers(0);
  const time = motion ? sampler.numbers(GROUPS - 1).x : float(0);

  const within = (u: Float): Float => FILTERS[features.filter].sample(u).mul(camera.filterReach).add(0.5);
  const pixelSize = camera.halfHeight.mul(2).div(height.toFloat());
  let right = x.toFloat().sub(width.toFloat().mul(0.5)).add(within(random.x)).mul(pixelSize);
  let up = height.toFloat().mul(0.5).sub(y.toFloat()).sub(within(random.y)).mul(pixelSize);
  if (features.offAxis) [right, up] = [right.mul(camera.stretch).add(camera.shiftX), up.add(camera.shiftY)];

  const sight = PROJECTIONS[features.projection](right, up, camera);
  let { from = vec3(0), toward } = sight;
  if (features.aperture !== "pinhole") {
    const lens = sampleAperture(features.aperture, camera, random.z, random.w);
    const flat = vec3(lens.x, lens.y, 0);
    const offset = isPanoramic(features) ? lensBasis(toward).toWorld(flat) : flat;
    [from, toward] = [from.add(offset), toward.sub(offset.div(camera.focusDistance))];
  }
  if (features.clips) from = from.add(toward.mul(camera.near));
  const reach = features.clips ? camera.far.sub(camera.near).mul(toward.length()).min(FAR) : FAR;

  const toWorld = motion ? Affine.between(camera.keys, camera.intervals, time) : Affine.at(camera.keys);
  return {
    origin: toWorld.point(from),
    direction: toWorld.direction(toward).normalize(),
    distance: sight.sees?.select(reach, 0) ?? reach,
    kind: RayKind.camera,
    seed: sampler.seed,
    sample,
    time,
    offCenter: within(random.x).sub(0.5).square().add(within(random.y).sub(0.5).square()),
    axisCosine: toward.length().reciprocal(),
  };
}

/** How deep the camera's rays start. */
export const nearDepth = ({ camera }: KernelFeatures): Float => (camera.clips ? stagedCamera().near : float(0));
