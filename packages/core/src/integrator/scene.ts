import { PartFlag, PASSES_SHADOWS } from "../geometry/part-flags.js";
import { DistantLights, FewLamps, NearLights, type PlacedLights } from "../lights/groups.js";
import type { LightGroup } from "../lights/light.js";
import { type Sky, stagedSky } from "../lights/sky.js";
import { homogeneousSampler } from "../media/homogeneous.js";
import { mixtureOf } from "../media/mixture.js";
import { volumeProbe } from "../media/probe.js";
import type { MediumSampler, MixtureAt } from "../media/segment.js";
import { trackingSampler } from "../media/tracking.js";
import { SurfaceProbe } from "../shading/variants.js";
import type { KernelFeatures } from "./features.js";

/** The scene as the integrator sees it: its lights and surfaces, as staged code. */
export class StagedScene {
  readonly surfaces: SurfaceProbe;
  readonly sky: Sky;
  /** What the camera sees of it. */
  readonly backdrop: Sky;
  readonly nearLights: NearLights | undefined;
  /** The group that has the near lights which rays pass through, if there are any. */
  readonly crossableLights: PlacedLights | undefined;
  readonly distantLights: DistantLights | undefined;
  /** Those that are sampled, with one shadow ray each at every vertex. */
  readonly lightGroups: readonly LightGroup[];
  /** Whether any surface is not wholly opaque. */
  readonly hasCutouts: boolean;
  /** Whether any shape is an instance. */
  readonly instanced: boolean;
  /** Whether a scattered ray can meet any light. */
  readonly hasVisibleLight: boolean;
  /** Whether any material reads a path's history. */
  readonly showsHistory: boolean;
  /** Whether paths count their bounces of each kind. */
  readonly tracksKinds: boolean;
  /** Whether paths keep a history at all. If not, each vertex is one bounce. */
  readonly tracksHistory: boolean;
  /** Both are absent if there are no media. */
  readonly mixtureAt: MixtureAt | undefined;
  readonly media: MediumSampler | undefined;
  /** Whether any shadow ray may arrive with only a part of its light. */
  readonly attenuatesShadows: boolean;
  readonly #flags: number;

  constructor(readonly features: KernelFeatures) {
    const { variants, nearLights: near, lamps, distantLights: distant } = features;
    const shaders = variants.map(({ code }) => code.shader);
    this.surfaces = new SurfaceProbe(variants, features.camera.projection);
    this.sky = stagedSky(features.sky.type, "sky", features.sky.visibleTo);
    this.backdrop = stagedSky(features.sky.backdrop, "backdrop");
    this.nearLights = near.kinds.length > 0 ? new NearLights(near, this.surfaces) : undefined;
    this.distantLights = distant.count > 0 ? new DistantLights(distant.kinds, distant.count, this.surfaces) : undefined;
    const few = lamps.count > 0 ? new FewLamps(lamps.kinds, [lamps.count, lamps.count], this.surfaces) : undefined;
    this.crossableLights = [few, this.nearLights].find((group) => group?.crossable === true);
    const groups = [few, this.nearLights, this.distantLights, this.sky.lights].filter((group) => group !== undefined);
    this.lightGroups = features.strategy === "scattering" ? [] : groups;
    this.hasCutouts = shaders.some(({ opacity }) => opacity !== undefined);
    this.instanced = variants.some(({ instanced }) => instanced);
    const { media } = features;
    this.mixtureAt = media && mixtureOf(volumeProbe(media.codes, features.camera.projection, features.motion));
    this.media = this.mixtureAt && (media?.varies === true ? trackingSampler : homogeneousSampler)(this.mixtureAt);
    this.hasVisibleLight =
      media !== undefined ||
      features.sky.type !== "black" ||
      shaders.some(({ emission }) => emission !== undefined) ||
      this.crossableLights !== undefined ||
      this.distantLights?.crossable === true;

    this.#flags = variants.reduce((all, { flags }) => all | flags, 0);
    this.attenuatesShadows = this.hasParts(PASSES_SHADOWS) || media !== undefined;
    this.showsHistory = shaders.some(({ usesRayHistory }) => usesRayHistory === true);
    this.tracksKinds = this.showsHistory || features.bounceLimits || features.filterGlossy;
    this.tracksHistory =
      this.tracksKinds ||
      media !== undefined ||
      !(features.caustics.reflective && features.caustics.refractive) ||
      this.hasParts(PartFlag.transparent | PartFlag.clear | PartFlag.pane) ||
      (features.freeGlassBounces && this.hasParts(PartFlag.glass)) ||
      features.sky.visibleTo !== undefined ||
      groups.some((group) => group.restricted);
  }

  /** Whether any part has any of these bits of `PartFlag`. */
  hasParts(flags: number): boolean {
    return (this.#flags & flags) !== 0;
  }
}
