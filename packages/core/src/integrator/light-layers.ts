/** Divides the light that is added to a sample among the film's light layers. Without any, no code is emitted. */
import { type Int, int, type IntLike, variable, type Vec3, vec3 } from "@rayfarm/jit";
import { RayKind } from "../bvh/ray.js";
import { gather } from "../film/channels.js";
import type { LightLayer, LightOrigin } from "../film/pass.js";
import { labelsAt } from "../geometry/labels.js";
import type { LightGroup, LightSample } from "../lights/light.js";
import { firstLobesOf, type LobeShares, shareOfRest } from "./lobes.js";
import type { Path } from "./state.js";

const groupCountOf = ({ scene }: Path): number => scene.features.film.lightGroups?.length ?? 0;

export const hasLightGroups = (path: Path): boolean => groupCountOf(path) > 0;

/** How much each light group gives of some light that has several sources. */
export class GroupTally {
  readonly #sums: ReturnType<typeof variable<Vec3>>[];

  constructor(path: Path) {
    this.#sums = Array.from({ length: hasLightGroups(path) ? groupCountOf(path) + 1 : 0 }, () => variable(vec3(0)));
  }

  add(light: Vec3, group: IntLike = 0): void {
    this.#sums.forEach((sum, number) => sum.update((old) => old.add(light.where(int(group).eq(number), 0))));
  }

  shareOf(number: number): Vec3 {
    if (this.#sums.length === 0) return vec3(1);
    const sums = this.#sums.map((sum) => sum.get());
    return sums[number].div(sums.reduce((total, sum) => total.add(sum))).map((share) => share.clamp(0, 1));
  }
}

/** What is known of some light beyond its path. */
export interface LightSource {
  /** The number of its light group. Absent: 0. */
  group?: Int | GroupTally;
  /** Whether it comes from beyond the scene. */
  isEnvironment?: boolean;
  /** For a light sample: how its vertex scatters it. */
  lobes?: LobeShares;
}

export const emitterOf = (path: Path, part: Int): LightSource =>
  hasLightGroups(path) ? { group: labelsAt(part).group } : {};

export const groupOfSample = ({ scene }: Path, lights: LightGroup, { group }: LightSample): Int =>
  lights === scene.sky.lights ? int(scene.features.skyGroup) : (group ?? int(0));

export const layersOf = ({ scene }: Pick<Path, "scene">): LightLayer[] => gather(scene.features.film, "layers");

/** Calls `use` with each layer's share of light that has had so many `bounces`. */
export function forEachLayer(
  path: Path,
  { group = int(0), isEnvironment = false, lobes }: LightSource,
  bounces: Int,
  use: (state: LightLayer["state"], share: Vec3) => void,
): void {
  const origin: LightOrigin = {
    shareOf(component) {
      const first = firstLobesOf(path, lobes);
      if (component === "diffuse") return first.diffuse;
      if (component !== "emission" && component !== "environment") return shareOfRest(first, RayKind[component]);
      return (component === "environment") === isEnvironment ? shareOfRest(first, RayKind.camera) : vec3(0);
    },
    isDirect: () => bounces.le(1),
    shareOfGroup: (number) =>
      group instanceof GroupTally ? group.shareOf(number) : vec3(group.eq(number).select(1, 0)),
  };
  for (const layer of layersOf(path)) use(layer.state, layer.shareOf(origin));
}
