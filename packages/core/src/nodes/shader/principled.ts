/**
 * Blender's Principled BSDF. From the top: transparency, sheen, the coat, emission; then metal, glass, and a glossy
 * layer over a diffuse base. Each layer takes its albedo toward the viewer, and passes on the rest.
 */
import { type Float, pow, type Vec3, vec3 } from "@rayfarm/jit";
import { Flipped } from "../../bsdf/flipped.js";
import { normalReflectance } from "../../bsdf/fresnel.js";
import type { Lobe } from "../../bsdf/lobe.js";
import { Microfiber } from "../../bsdf/microfiber.js";
import { unscattered } from "../../bsdf/subsurface.js";
import type { InputsOf, PropertiesOf } from "../node.js";
import { type ShaderNode, typicalEmission, type WrittenInputs } from "../shader-node.js";
import { diffuseLobe } from "./diffuse.js";
import { burleyStretch, Facets } from "./facets.js";
import { filmedDielectric, glassOptions, indexOf } from "./glass.js";
import type { LobeFrame } from "./lobe-frame.js";
import { filmOf, tintedMetal } from "./metallic.js";
import { entryLobe, walkRadius } from "./subsurface.js";
import { thinWall } from "./thin-wall.js";

type Inputs = InputsOf<"bsdf-principled">;
type Properties = PropertiesOf<"bsdf-principled">;

/** The lobes so far, and the light that reaches below them. */
interface Stack {
  lobes: Lobe[];
  weight: Vec3;
}

const beneath = (weight: Vec3, albedo: Vec3): Vec3 => weight.mul(albedo.maxComponent().oneMinus().clamp(0, 1));

function topLayers(inputs: Inputs, frame: LobeFrame): Stack {
  const stack: Stack = { lobes: [], weight: vec3(inputs.alpha.clamp(0, 1)) };
  const coatWeight = inputs.coatWeight.max(0);
  if (inputs.sheenWeight.constant !== 0) {
    const follows = coatWeight.constant === 0 || inputs.normal === inputs.coatNormal;
    const around = frame.diffuse(follows ? inputs.normal : inputs.normal.mix(inputs.coatNormal, coatWeight.min(1)));
    const color = inputs.sheenTint.max(0).mul(inputs.sheenWeight.max(0));
    stack.lobes.push(around.place(new Microfiber(around.wo, color.mul(stack.weight), inputs.sheenRoughness)));
    stack.weight = beneath(stack.weight, new Microfiber(around.wo, color, inputs.sheenRoughness).albedo);
  }
  if (coatWeight.constant !== 0) {
    const ior = inputs.coatIor.clamp(1, 1e3);
    const facets = new Facets(frame, inputs.coatNormal, inputs.coatRoughness, "multi-ggx");
    const { reflectance, scale, albedo } = facets.dielectric(vec3(normalReflectance(ior)), ior);
    const present = frame.reflects.select(coatWeight, 0);
    const [weight, boosted] = [stack.weight.mul(present), stack.weight.mul(present).mul(scale)];
    stack.lobes.push(facets.reflection((cos) => reflectance(cos).mul(boosted), albedo.mul(weight)));
    const depth = facets.cos.square().oneMinus().div(ior.square()).oneMinus().max(1e-6).sqrt().reciprocal();
    const tint = inputs.coatTint.map((channel) => (channel.constant === 1 ? channel : pow(channel.max(0), depth)));
    stack.weight = beneath(stack.weight, albedo.mul(present)).mul(vec3(1).mix(tint, coatWeight).max(0));
  }
  return stack;
}

/** The index whose head-on reflectance is twice `level` times that of `ior`. */
function specularIndex(ior: Float, level: Float): Float {
  const amplitude = normalReflectance(ior).mul(level.max(0)).mul(2).min(0.99).sqrt();
  const eta = amplitude.add(1).div(amplitude.oneMinus());
  return ior.lt(1).select(eta.reciprocal(), eta);
}

function layers(inputs: Inputs, properties: Properties, frame: LobeFrame): { lobes: Lobe[]; transparent: Vec3 } {
  const { lobes, weight: underCoat } = topLayers(inputs, frame);
  const { normal, roughness } = inputs;
  const [color, tint, ior, film] = [
    inputs.baseColor.max(0),
    inputs.specularTint.max(0),
    indexOf(inputs.ior),
    filmOf(inputs),
  ];
  const [metallic, transmission] = [inputs.metallic.clamp(0, 1), inputs.transmissionWeight.clamp(0, 1)];
  const glassWeight = underCoat.mul(metallic.oneMinus()).mul(transmission);
  let weight = underCoat.mul(metallic.oneMinus()).mul(transmission.oneMinus());
  let transparent = vec3(0);

  if (glassWeight.x.constant !== 0 && properties.thinWall) {
    const sheet = thinWall(frame, {
      color: color.min(1),
      specularTint: tint,
      roughness,
      ior,
      film,
      normal,
      weight: glassWeight,
    });
    lobes.push(...sheet.lobes);
    transparent = sheet.transparent;
  } else if (glassWeight.x.constant !== 0) {
    const halfway = color.min(1).map((channel) => channel.sqrt());
    const [reflected, refracted] = [
      glassWeight.where(frame.reflects, 0),
      glassWeight.mul(halfway).where(frame.refracts, 0),
    ];
    const facets = new Facets(frame, normal, roughness, properties.distribution);
    lobes.push(facets.boundary(glassOptions(frame, ior, tint, film), reflected, refracted, halfway));
  }

  // The metal and the glossy layer have the same facets, so they are one lobe.
  const stretch = burleyStretch(inputs.anisotropic, inputs.anisotropicRotation, () => inputs.tangent);
  const facets = new Facets(frame, normal, roughness, properties.distribution, stretch);
  const terms: { at: (cos: Float) => Vec3; scale: Vec3; albedo: Vec3 }[] = [];
  if (metallic.constant !== 0) {
    const [metal, share] = [tintedMetal(color, tint, film), underCoat.mul(metallic).where(frame.reflects, 0)];
    terms.push({ at: metal.at, scale: facets.boost(metal.mean).mul(share), albedo: metal.mean.mul(share) });
  }
  if (weight.x.constant !== 0 && (inputs.specularIorLevel.constant !== 0 || film !== undefined)) {
    const eta = specularIndex(ior, inputs.specularIorLevel);
    const glaze = facets.dielectric(tint.mul(normalReflectance(eta)).min(1), eta);
    const filmed = film && filmedDielectric(film, eta, tint);
    const albedo = (filmed?.(facets.cos) ?? glaze.albedo).where(frame.reflects, 0);
    const scale = glaze.scale.mul(weight).where(frame.reflects, 0);
    terms.push({
      at: filmed ?? glaze.reflectance,
      scale,
      albedo: albedo.add(frame.reflects.select(1e-4, 0)).mul(weight),
    });
    weight = beneath(weight, albedo);
  }
  const total = (each: (term: (typeof terms)[number]) => Vec3): Vec3 =>
    terms.reduce((sum, term) => sum.add(each(term)), vec3(0));
  lobes.push(
    facets.reflection(
      (cos) => total(({ at, scale }) => at(cos).mul(scale)),
      total(({ albedo }) => albedo),
    ),
  );

  lobes.push(...baseLobes(inputs, properties, frame, weight));
  return { lobes, transparent };
}

/** What is diffuse, and what goes beneath the surface. Of that, a thin wall scatters some to the far side at once. */
function baseLobes(inputs: Inputs, properties: Properties, frame: LobeFrame, weight: Vec3): Lobe[] {
  const { normal, roughness, subsurfaceAnisotropy: anisotropy } = inputs;
  const [color, share] = [inputs.baseColor.max(0), inputs.subsurfaceWeight.clamp(0, 1)];
  const around = frame.diffuse(normal);
  const matte = (part: Vec3): Lobe => diffuseLobe(around.wo, part, color, inputs.diffuseRoughness);
  const whole = color.mul(weight);
  if (share.constant === 0) return [around.place(matte(whole))];
  if (properties.thinWall) {
    const through = share.mul(anisotropy.add(1).mul(0.5).clamp(0, 1));
    return [around.place(matte(whole.mul(through.oneMinus()))), around.place(new Flipped(matte(whole.mul(through))))];
  }
  const method = properties.subsurfaceMethod;
  const ior =
    method === "random-walk-skin" ? inputs.subsurfaceIor : specularIndex(indexOf(inputs.ior), inputs.specularIorLevel);
  const [radius, entering] = [
    walkRadius(frame, method, inputs.subsurfaceRadius.mul(inputs.subsurfaceScale)),
    color.min(1).mul(weight).mul(share),
  ];
  return [
    around.place(matte(whole.mul(share.oneMinus()).add(unscattered(entering, radius)))),
    entryLobe(frame, normal, entering, { method, color, radius, anisotropy, ior, roughness }),
  ];
}

const walks = (
  { subsurfaceWeight, subsurfaceScale }: WrittenInputs<"bsdf-principled">,
  { thinWall: isThin }: Properties,
): boolean => subsurfaceWeight !== 0 && subsurfaceScale !== 0 && !isThin;

/** The inputs that matter only where another is not 0. */
const GATES = {
  coatWeight: ["coatRoughness", "coatIor", "coatTint", "coatNormal"],
  sheenWeight: ["sheenRoughness", "sheenTint"],
  anisotropic: ["anisotropicRotation", "tangent"],
  thinFilmThickness: ["thinFilmIor"],
  emissionStrength: ["emissionColor"],
} as const;

const typical = ({
  emissionColor,
  emissionStrength,
}: WrittenInputs<"bsdf-principled">): ReturnType<typeof typicalEmission> =>
  typicalEmission(emissionColor, emissionStrength);

export const principled: ShaderNode<"bsdf-principled"> = {
  ignores: (inputs, properties) => [
    ...Object.entries(GATES).flatMap(([gate, names]) => (inputs[gate as keyof typeof GATES] === 0 ? names : [])),
    ...(walks(inputs, properties) ? [] : (["subsurfaceRadius", "subsurfaceScale", "subsurfaceIor"] as const)),
    ...(walks(inputs, properties) || properties.thinWall
      ? []
      : (["subsurfaceWeight", "subsurfaceAnisotropy"] as const)),
    ...(typical(inputs).some((channel) => channel > 0) ? [] : (["emissionColor", "emissionStrength"] as const)),
  ],
  albedo: ({ baseColor, alpha }) => baseColor.mul(alpha.clamp(0, 1)),
  lobes: (inputs, properties, frame) => layers(inputs, properties, frame).lobes,
  emission: {
    radiance: (inputs, _, frame) =>
      inputs.emissionColor.mul(inputs.emissionStrength).mul(topLayers(inputs, frame).weight),
    typical,
  },
  transparent: {
    color: (inputs, properties, frame) =>
      vec3(inputs.alpha.clamp(0, 1).oneMinus()).add(
        properties.thinWall ? layers(inputs, properties, frame).transparent : 0,
      ),
    isPresent: ({ alpha, transmissionWeight }, properties) =>
      typeof alpha !== "number" || alpha < 1 || (properties.thinWall && transmissionWeight !== 0),
  },
  subsurface: { isPresent: walks, normal: ({ normal }) => normal },
  readsRay: (properties) => properties.thinWall,
};
