/**
 * Hands the denoiser's guides to the film. They describe the first surface that is no mirror or clear glass, since the
 * picture shows that one's edges and textures. Each on the way is recorded too, in case the path goes no further.
 */
import { bool, computeWhere, type Vec3, vec3, when } from "@rayfarm/jit";
import { channelsNamed } from "../film/channels.js";
import { PartFlag } from "../geometry/part-flags.js";
import type { MaterialPoint } from "../shading/inputs.js";
import type { ShaderVariant } from "../shading/variants.js";
import { type Path, pathState, type Steps, writeWhere } from "./state.js";
import { Scattered } from "./transport.js";
import { bsdfAt, materialPointAt, shadingFrameAt } from "./vertex.js";

/** The product of the albedos of the mirrors and glass so far, and whether the path has met nothing else. */
const SpecularChain = pathState({ tint: "vec3", isUnbroken: "bool" }, () => ({ tint: 1, isUnbroken: true }));

/** Call it once the vertex has chosen whether the path passes through. */
export function recordGuidesOf(steps: Steps, variant: ShaderVariant): void {
  const { scene, depth } = steps;
  if (channelsNamed(scene.features.channels).every((channel) => channel.onGuideHit === undefined)) return;
  const hasChains =
    scene.hasParts(PartFlag.transparent) || scene.features.variants.some((other) => steps.inspect(isSpecular, other));
  when(depth.eq(0).or(hasChains), () => steps.run(recordGuides, variant, hasChains));
}

/** Only a material with no other lobe counts: to follow a coat's reflection by chance would put noise into the guides. */
function isSpecular(path: Path, variant: ShaderVariant): boolean {
  return variant.code.shader.bsdf !== undefined && bsdfAt(path, variant, {}).bsdf.allDelta;
}

function recordGuides(path: Path, variant: ShaderVariant, hasChains: boolean): void {
  const { shader } = variant.code;
  const chain = hasChains ? path.read(SpecularChain) : { tint: vec3(1), isUnbroken: bool(true) };
  const passes = shader.transparent === undefined ? bool(false) : path.read(Scattered).isTransparent;
  const isSeen = chain.isUnbroken.and(passes.not());
  const whereSeen = (compute: (point: MaterialPoint) => Vec3): Vec3 =>
    computeWhere(isSeen, () => compute(materialPointAt(path, variant)), vec3(0));
  const albedo = chain.tint.mul(whereSeen((point) => shader.albedo(point).map((part) => part.clamp(0, 1))));
  const normal = whereSeen((point) => shadingFrameAt(path, point, variant).frame.z);

  const states: Pick<Path, "write"> = { write: (state, values) => writeWhere(path, isSeen, state, values) };
  for (const channel of channelsNamed(path.scene.features.channels)) channel.onGuideHit?.(states, { albedo, normal });
  if (hasChains) states.write(SpecularChain, { tint: albedo, isUnbroken: isSpecular(path, variant) });
}
