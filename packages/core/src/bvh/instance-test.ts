import * as jit from "@rayfarm/jit";
import { type Bool, type Int, int, loadInt, when } from "@rayfarm/jit";
import { toLocalAt } from "../geometry/affine.js";
import { Instance } from "../geometry/layout.js";
import type { TraversalFeatures } from "./features.js";
import { LINK_ADDRESS } from "./layout.js";
import { rootAt } from "./moving-tree.js";
import { LOCAL_SPACE_OFFSET, originOf, RaySpace, rayState, rayWalk, writeReach, writeSpace } from "./ray.js";
import { sphereDistances } from "./sphere-test.js";

/**
 * Takes four rays into the spaces of the instances on top of their stacks. A sphere is tested at once; for a mesh
 * that the ray can see, `root` is the link to go on with, and else it is 0.
 */
export function enterInstances(
  rays: Int,
  features: TraversalFeatures,
  anyHit: boolean,
): { root: Int; stackTop: Int; blocked: Bool } {
  const state = { ...rayState(rays).read(), ...rayWalk(rays).read("link", "stackTop", "triangle", "distance") };
  const instances = state.link.and(LINK_ADDRESS);
  const { root, visibleTo } = Instance.at(instances).read("root", "visibleTo");
  const toLocal = toLocalAt(instances, features.motion ? state.time : undefined);
  const [origin, direction] = [toLocal.point(originOf(rays)), toLocal.direction(state.direction)];
  const visible = visibleTo.and(state.kind).ne(0);
  const startsOnIt = instances.eq(state.fromInstance);
  if (features.meshInstances) {
    const skip = startsOnIt.select(loadInt(rays, RaySpace.offsets.skip), 0);
    const amongCurves = features.curves && Instance.at(instances).get("curves").ne(0);
    writeSpace(rays, LOCAL_SPACE_OFFSET, origin, direction, skip, amongCurves);
    rayState(rays).write({ instance: instances });
  }

  let blocked = jit.bool(false);
  if (features.spheres) {
    const distance = jit.variable(state.distance);
    for (const [side, candidate] of sphereDistances(origin, direction, startsOnIt).entries()) {
      const hit = visible.and(root.eq(0)).and(candidate.gt(0)).and(candidate.lt(distance.get()));
      const point = origin.add(direction.mul(candidate));
      when(hit, () => {
        const stops = features.cutouts?.onSpheres(rays, instances, point, side) ?? jit.bool(true);
        distance.set(stops.select(candidate, distance.get()));
      });
    }
    const found = distance.get().lt(state.distance);
    const triangle = found.select(int(anyHit ? 1 : 0), state.triangle);
    rayWalk(rays).write({ link: state.link, stackTop: state.stackTop, triangle, distance: distance.get() });
    if (anyHit) blocked = found;
    else writeReach(rays, distance.get());
    if (!anyHit || features.reportsBlocker === true)
      rayState(rays).write({ hitInstance: found.select(instances, state.hitInstance) });
  }

  const tree = features.deforms === true ? rootAt(instances, state.time, root) : root;
  return { root: visible.select(tree, 0), stackTop: state.stackTop, blocked };
}
