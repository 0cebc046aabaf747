/** A world as a colour or a turned panorama where its nodes are that simple, and otherwise as Cycles bakes it. */
import type { SnapshotDescription } from "../description/schema.js";
import type { Matrix, Vector } from "../frame.js";
import { LIMITS } from "../limits.js";
import { clamp, invert, multiply, rotation } from "../math/index.js";
import { degreesOf } from "./camera.js";
import type { WorldDump } from "./dump.js";
import {
  convertConstant,
  flatten,
  isLinked,
  linksBelow,
  type FlatLink,
  type FlatNode,
  type Source,
} from "./flatten.js";
import { mappedVector, type ShadingContext } from "./materials.js";

export type EnvironmentDescription = NonNullable<SnapshotDescription["environment"]>;
type Sky = NonNullable<EnvironmentDescription["backdrop"]>;
type Triple = [number, number, number];

/** The outputs of the Light Path node for a kind of ray. The others are 0. */
export type LightPath = Record<string, number>;
const CAMERA_RAY: LightPath = { "Is Camera Ray": 1, "Ray Length": 1e15 };
const DIFFUSE_RAY: LightPath = {
  "Is Diffuse Ray": 1,
  "Is Reflection Ray": 1,
  "Ray Depth": 1,
  "Diffuse Depth": 1,
  "Ray Length": 1e15,
};

/** A sky that is yet to be baked. */
export interface SkyBake {
  type: "bake";
  world: string;
  lightPath: LightPath;
  surface: FlatLink;
}

export interface WorldPlan {
  sky: Sky | SkyBake;
  backdrop?: Sky | SkyBake;
  visibleTo?: EnvironmentDescription["visibleTo"];
}

export const BLACK: Sky = { type: "color", color: 0 };

export async function planWorld(world: WorldDump | null, context: ShadingContext): Promise<WorldPlan> {
  if (!world) return { sky: BLACK };
  const owner = `the world "${world.name_full}"`;
  const { scatter: volume, camera, diffuse, glossy, transmission } = world.visibility;
  const rays = Object.entries({ camera, diffuse, glossy, transmission, volume }).flatMap(([ray, sees]) =>
    sees ? ray : [],
  );
  const visibleTo = rays.length < 5 ? (rays as WorldPlan["visibleTo"]) : undefined;
  if (!world.tree) return { sky: { type: "color", color: radiance(world.color) }, visibleTo };

  const { Surface: surface } = flatten(world.tree, context.groups, `The world "${world.name_full}"`);
  if (!isLinked(surface)) return { sky: BLACK };
  const links = linksBelow(surface);
  const asked = links.filter(({ node }) => node.type === "ShaderNodeLightPath").map(({ output }) => output);
  if (asked.some((output) => /Glossy|Singular|Transmission/.test(output))) {
    context.warn(`Reflections and refractions see ${owner} as diffuse rays do, whatever its Light Path node says.`);
  }
  const skyFor = async (lightPath: LightPath): Promise<Sky | SkyBake> => {
    const simple = await simpleSky(surface, lightPath, (node) => context.imageOf(node, owner));
    if (simple) return simple;
    // The bake reads these itself, but they must be there, and the export depends on them.
    for (const { node } of links) if (node.image !== undefined) await context.imageOf(node, owner);
    return { type: "bake", world: world.name_full, lightPath, surface };
  };
  return {
    sky: await skyFor(DIFFUSE_RAY),
    backdrop: asked.length > 0 ? await skyFor(CAMERA_RAY) : undefined,
    visibleTo,
  };
}

const radiance = (color: readonly number[], strength = 1): Triple =>
  color.slice(0, 3).map((value) => clamp(value * strength, 0, LIMITS.magnitude)) as Triple;

async function simpleSky(
  source: Source | undefined,
  lightPath: LightPath,
  imageOf: (node: FlatNode) => ReturnType<ShadingContext["imageOf"]>,
): Promise<Sky | undefined> {
  if (!isLinked(source)) return BLACK;
  const { type, inputs } = source.node;
  const known = (input: Source | undefined): Source | undefined =>
    isLinked(input) && input.node.type === "ShaderNodeLightPath" ? (lightPath[input.output] ?? 0) : input;
  if (type === "ShaderNodeMixShader") {
    const share = known(inputs.Fac);
    if (share !== 0 && share !== 1) return undefined;
    return simpleSky(share === 0 ? inputs.Shader : inputs.Shader_001, lightPath, imageOf);
  }
  const [color, strength] = [known(inputs.Color), known(inputs.Strength)];
  if (!["ShaderNodeBackground", "ShaderNodeEmission"].includes(type) || typeof strength !== "number") return undefined;
  if (!isLinked(color))
    return { type: "color", color: radiance(convertConstant(color ?? 0, "VECTOR") as Vector, strength) };

  const { node } = color;
  if (node.type !== "ShaderNodeTexEnvironment" || node.properties.projection !== "EQUIRECTANGULAR") return undefined;
  const lookup = turnOf(mappedVector(node, "generated").Vector ?? node.inputs.Vector);
  if (!lookup) return undefined;
  const { file, colorSpace } = await imageOf(node);
  if (file === undefined) return { type: "color", color: radiance([1, 0, 1], strength) };
  // An environment's colour space follows from its file's type.
  if (/\.(exr|hdr)$/.test(file) === (colorSpace === "srgb")) return undefined;
  return { type: "image", file, intensity: Math.max(strength, 0), rotation: anglesOf(multiply(invert(lookup), Z_UP)) };
}

/** Stands a panorama, whose top is +Y, upright in Blender's axes. */
const Z_UP = rotation([1, 0, 0], 90);
export const UPRIGHT: Triple = [90, 0, 0];

/** The rotation that takes a direction to the vector that is looked up, if that is all that the nodes do. */
function turnOf(source: Source | undefined): Matrix | undefined {
  const isDirection = isLinked(source) && source.node.type === "ShaderNodeTexCoord" && source.output === "Generated";
  if (source === undefined || isDirection) return rotation([1, 0, 0], 0);
  if (!isLinked(source) || source.node.type !== "ShaderNodeMapping") return undefined;
  const { Vector: inner, Location = [0, 0, 0], Rotation, Scale } = source.node.inputs;
  const [offset, angles, factors] = [Location, Rotation, Scale].map((input) =>
    Array.isArray(input) ? (input as number[]) : undefined,
  );
  const before = inner === undefined ? undefined : turnOf(inner);
  if (!before || !angles || !offset?.every((x) => x === 0) || !factors?.every((x) => x > 0 && x === factors[0]))
    return undefined;
  const [x, y, z] = angles.map(degreesOf);
  const turn = multiply(rotation([0, 0, 1], z), multiply(rotation([0, 1, 0], y), rotation([1, 0, 0], x)));
  return multiply(source.node.properties.vector_type === "TEXTURE" ? invert(turn) : turn, before);
}

/** Degrees about x, then y, then z. */
function anglesOf(m: Matrix): Triple {
  const level = Math.hypot(m[0], m[4]);
  const [x, z] = level > 1e-9 ? [Math.atan2(m[9], m[10]), Math.atan2(m[4], m[0])] : [Math.atan2(-m[6], m[5]), 0];
  return [x, Math.atan2(-m[8], level), z].map(degreesOf) as Triple;
}
