/** The passes of a Blender view layer, with the names and conventions that Cycles gives them. */
import { type Vec3, vec3 } from "@rayfarm/jit";
import type { BlenderPass, BlenderPasses } from "@rayfarm/scene/frame";
import { pathState } from "../integrator/state.js";
import { cryptomatte } from "./cryptomatte.js";
import { componentPass, layerPass, lightGroupPass, lightLayer, meanOfLayer } from "./light-passes.js";
import { type ChannelGroup, type LightLayer, type Lobe, type MatteKind, named, type Pass } from "./pass.js";
import type { Pixel } from "./pixel.js";
import { ALBEDO, depthPass, distanceOf, idPass, MOTION, NORMAL, POSITION } from "./surface-passes.js";

/** The depth of the background. */
const FAR_DEPTH = 1e10;

/** Light is divided by its lobe's colour, which is raised to this where there is any, so that none is lost. */
const LEAST_COLOR = 1e-3;

const byDirectness = (component: Lobe | "volume"): LightLayer[] =>
  [false, true].map((isIndirect) =>
    lightLayer((origin) => origin.shareOf(component).where(origin.isDirect().xor(isIndirect), 0)),
  );

/** The lobe's light is (direct + indirect) × color. */
function lobePasses(lobe: Lobe): Record<"direct" | "indirect" | "color", Pass> {
  const Color = pathState({ color: "vec3" }, () => ({ color: 0 }));
  const layers = byDirectness(lobe);
  const colorOf = (pixel: Pixel): Vec3 => {
    const light = meanOfLayer(pixel, layers[0]).add(meanOfLayer(pixel, layers[1]));
    return pixel.mean(pixel.sum(Color).color).zip(light, (color, lit) => color.max(lit.gt(0).select(LEAST_COLOR, 0)));
  };
  const shared: Omit<Pass, "resolve"> = {
    readsLobes: true,
    layers,
    onLobeColors: (path, colors) => path.write(Color, { color: path.read(Color).color.add(colors[lobe]) }),
  };
  const [direct, indirect] = layers.map((layer): Pass => ({
    ...shared,
    resolve: (pixel) => meanOfLayer(pixel, layer).div(colorOf(pixel).max(LEAST_COLOR)).components,
  }));
  return { direct, indirect, color: { ...shared, resolve: (pixel) => colorOf(pixel).components } };
}

const [diffuse, glossy, transmission] = (["diffuse", "glossy", "transmission"] as const).map(lobePasses);
const volume = byDirectness("volume").map((layer): Pass => ({ ...layerPass(layer), readsLobes: true }));

const Mist = pathState({ mist: "float" }, () => ({ mist: 1 }));
function mistPass({ start, depth, falloff }: NonNullable<BlenderPasses["mist"]>): Pass {
  return {
    onFirstHit(path, hit) {
      const share = distanceOf(path, hit).sub(start).div(Math.max(depth, 1e-9)).clamp(0, 1);
      path.write(Mist, {
        mist: falloff === "linear" ? share : falloff === "quadratic" ? share.square() : share.sqrt(),
      });
    },
    resolve: (pixel) => [pixel.sum(Mist).mist.div(pixel.samples)],
  };
}

const Uv = pathState({ uv: "vec3" }, () => ({ uv: 0 }));
const UV: Pass = {
  needsFullFloat: true,
  readsLabels: true,
  onFirstHit: (path, hit) => path.write(Uv, { uv: vec3(hit.uv.u, hit.uv.v.oneMinus(), 1).mul(hit.labels().hasUv) }),
  resolve: (pixel) => pixel.mean(pixel.sum(Uv).uv).components,
};

const DEPTH = depthPass("central");
const FAR_BACKGROUND: Pass = {
  ...DEPTH,
  resolve: (...args) => DEPTH.resolve(...args).map((depth) => depth.eq(0).select(FAR_DEPTH, depth)),
};

/** Both pairs point back in time. */
const VECTOR: Pass = {
  ...MOTION,
  resolve(...args) {
    const [nextX, nextY, previousX, previousY] = MOTION.resolve(...args);
    return [previousX, previousY, nextX.neg(), nextY.neg()];
  },
};

const NOISY: Pass = {
  resolve(pixel, { color, features }) {
    const { radiance, alpha } = color.sums(pixel);
    return [
      ...pixel.mean(radiance).components,
      features.transparent ? alpha.div(pixel.samples).clamp(0, 1) : pixel.samples.min(1),
    ];
  },
};

const MATTES = { CryptoObject: "object", CryptoMaterial: "material", CryptoAsset: "asset" } satisfies Record<
  string,
  MatteKind
>;

type PlainPass = Exclude<BlenderPass, keyof typeof MATTES | "Mist" | "LightGroups">;

/** By their names in Blender 4, with those in Blender 5 where they differ. */
const PASSES: Record<PlainPass, [pass: Pass, channels: string, longName?: string]> = {
  Depth: [FAR_BACKGROUND, "Z"],
  Normal: [NORMAL, "XYZ"],
  Position: [POSITION, "XYZ"],
  Vector: [VECTOR, "XYZW"],
  UV: [UV, "UVA"],
  IndexOB: [{ ...idPass("central", (hit) => hit.labels().objectIndex), readsLabels: true }, "X", "Object Index"],
  IndexMA: [{ ...idPass("central", (hit) => hit.labels().materialIndex), readsLabels: true }, "X", "Material Index"],
  DiffDir: [diffuse.direct, "RGB", "Diffuse Direct"],
  DiffInd: [diffuse.indirect, "RGB", "Diffuse Indirect"],
  DiffCol: [diffuse.color, "RGB", "Diffuse Color"],
  GlossDir: [glossy.direct, "RGB", "Glossy Direct"],
  GlossInd: [glossy.indirect, "RGB", "Glossy Indirect"],
  GlossCol: [glossy.color, "RGB", "Glossy Color"],
  TransDir: [transmission.direct, "RGB", "Transmission Direct"],
  TransInd: [transmission.indirect, "RGB", "Transmission Indirect"],
  TransCol: [transmission.color, "RGB", "Transmission Color"],
  VolumeDir: [volume[0], "RGB", "Volume Direct"],
  VolumeInd: [volume[1], "RGB", "Volume Indirect"],
  Emit: [componentPass("emission"), "RGB", "Emission"],
  Env: [componentPass("environment"), "RGB", "Environment"],
  "Denoising Albedo": [ALBEDO, "RGB"],
  "Denoising Normal": [NORMAL, "XYZ"],
  "Denoising Depth": [DEPTH, "Z"],
  "Noisy Image": [NOISY, "RGBA"],
};

const DEFAULT_MIST = { start: 5, depth: 25, falloff: "quadratic" } as const;

export function blenderChannelGroups(settings: BlenderPasses, lightGroups: readonly string[] = []): ChannelGroup[] {
  const { layer, names, longNames = false, matteRanks, mist = DEFAULT_MIST } = settings;
  return [...new Set(names)].flatMap((name) => {
    if (name === "LightGroups")
      return lightGroups.map((group, index) => named(`${layer}.Combined_${group}`, "RGB", lightGroupPass(index + 1)));
    if (name === "Mist") return named(`${layer}.Mist`, "Z", mistPass(mist));
    if (name === "CryptoObject" || name === "CryptoMaterial" || name === "CryptoAsset")
      return cryptomatte(`${layer}.${name}`, MATTES[name], "rgba", matteRanks);
    const [pass, channels, longName = name] = PASSES[name];
    return named(`${layer}.${longNames ? longName : name}`, channels, pass);
  });
}
