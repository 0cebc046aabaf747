/** The film's channels. A new pass is one entry here: tiles, the kernel and the EXR writer follow from it. */
import { float } from "@rayfarm/jit";
import type { PassName } from "@rayfarm/scene/frame";
import { DEFAULT_GROUP } from "@rayfarm/scene/passes";
import { blenderChannelGroups } from "./blender-passes.js";
import { cryptomatte } from "./cryptomatte.js";
import { resolveGuides } from "./guides.js";
import { componentPass, lightGroupPass } from "./light-passes.js";
import { type ChannelGroup, named } from "./pass.js";
import type { ChannelSettings } from "./settings.js";
import { ALBEDO, depthPass, idPass, MOTION, NORMAL, POSITION } from "./surface-passes.js";

/** Linear, and premultiplied by alpha. */
const PICTURE: ChannelGroup[] = [
  { names: ["R", "G", "B"], resolve: (pixel, { color }) => pixel.mean(color.sums(pixel).radiance).components },
  {
    names: ["A"],
    isStored: ({ transparent }) => transparent,
    resolve: (pixel, { color, features }) => [
      features.transparent ? color.sums(pixel).alpha.div(pixel.samples).clamp(0, 1) : float(1),
    ],
  },
];

/** Those of the setting `passes`. */
const BASIC: ChannelGroup[] = [
  named("albedo", "RGB", ALBEDO),
  named("normal", "XYZ", NORMAL),
  named("depth", "Z", depthPass("first")),
  named(
    "id",
    "V",
    idPass("first", ({ objectId }) => objectId),
  ),
  named("samples", "V", { needsFullFloat: true, resolve: (pixel) => [pixel.samples] }),
  // Of the pixel's mean luminance.
  {
    names: ["variance.V"],
    isStored: () => false,
    resolve: (pixel, { color }) => [color.luminanceVariance(pixel).div(pixel.samples.sub(1).max(1))],
  },
];

const COMPONENTS = [
  ...(["diffuse", "glossy", "transmission", "volume"] as const).map((name) => named(name, "RGB", componentPass(name))),
  named("emission", "RGB", componentPass("emission", "environment")),
];

/** Those that the setting `pass` can name. */
const NAMED: Record<PassName, (settings: ChannelSettings) => ChannelGroup[]> = {
  cryptomatte: ({ blenderPasses }) =>
    (
      [
        ["CryptoObject", "object"],
        ["CryptoMaterial", "material"],
      ] as const
    ).flatMap(([layer, kind]) => {
      if (blenderPasses?.names.some((name) => name.startsWith("Crypto")) !== true) return cryptomatte(layer, kind);
      return blenderPasses.names.includes(layer) ? [] : cryptomatte(`${blenderPasses.layer}.${layer}`, kind, "rgba");
    }),
  components: () => COMPONENTS,
  "light-groups": ({ lightGroups = [] }) =>
    [DEFAULT_GROUP, ...lightGroups].map((name, number) => named(`light_${name}`, "RGB", lightGroupPass(number))),
  motion: () => [{ ...MOTION, names: ["motion.X", "motion.Y", "backward.X", "backward.Y"] }],
  position: () => [named("position", "XYZ", POSITION)],
};

/** The denoiser reads these at the end of a pixel, and leaves them out of its result. */
const GUIDES: ChannelGroup = {
  ...named("guide", "RGBXYZ", {
    resolve: (pixel, { features: { camera, motion, media } }) =>
      resolveGuides(pixel, camera.aperture === "pinhole" && !motion && media === undefined),
  }),
  isStored: () => false,
};

/** In the order in which a tile's pixels hold them. */
export function channelGroupsOf(settings: ChannelSettings): readonly ChannelGroup[] {
  const { passes, pass = [], blenderPasses, lightGroups, denoise } = settings;
  return [
    ...PICTURE,
    ...(passes ? BASIC : []),
    ...pass.flatMap((name) => NAMED[name](settings)),
    ...(blenderPasses === undefined ? [] : blenderChannelGroups(blenderPasses, lightGroups)),
    ...(denoise ? [GUIDES] : []),
  ];
}

/** Of traced tiles. */
export function channelsOf(settings: ChannelSettings): readonly string[] {
  return channelGroupsOf(settings).flatMap(({ names }) => names);
}

/** Of finished pictures, which hold no guides. */
export function pictureChannelsOf(settings: Omit<ChannelSettings, "denoise">): readonly string[] {
  return channelsOf({ ...settings, denoise: false });
}

type Needs = Required<Omit<ChannelGroup, "layers">> & { layers: NonNullable<ChannelGroup["layers"]>[number] };

/** The distinct hooks or layers of a film's passes; for a flag, `true` if any has it. */
export function gather<Key extends keyof Needs>(settings: ChannelSettings, key: Key): Needs[Key][] {
  return [...new Set(channelGroupsOf(settings).flatMap((group): unknown => group[key] ?? []))] as Needs[Key][];
}

export const anyPass = (settings: ChannelSettings, flag: "readsLabels" | "readsMotion" | "readsLobes"): boolean =>
  gather(settings, flag).includes(true);
