import type { Nodes } from "./graphs.js";
import type { GraphCase } from "./sheet.js";

type Node = Nodes[string];
type Options = Partial<Omit<GraphCase, "name">>;

const nameOf = (node: Node, suffix = ""): string =>
  Object.entries(node)
    .map(([key, value]) =>
      key === "type" ? value : typeof value === "object" ? key : `${key}=${JSON.stringify(value).replaceAll('"', "")}`,
    )
    .concat(suffix || [])
    .join(" ");

const HELPERS: Nodes = {
  at: { type: "tex-coord" },
  geometry: { type: "new-geometry" },
  slope: { type: "vector-math", operation: "dot-product", vector: "at.uv", vector001: [0.004, -0.003, 0] },
  tiles: { type: "uv-map", uvMap: "tiles" },
};

/** Added to what is shown, since nothing emits less than nothing. */
const OFFSET = 8;

const shown = (node: Node, outputs: string, options: Options = {}): GraphCase[] =>
  outputs.split(" ").map((output) => ({
    ...options,
    name: nameOf(node, output),
    nodes: {
      ...HELPERS,
      ...options.nodes,
      node,
      raised: { type: "vector-math", vector: `node.${output}`, vector001: OFFSET },
      out: { type: "emission", color: "raised" },
    },
  }));

const image = (settings: object, outputs = "color", options?: Options): GraphCase[] =>
  shown({ type: "tex-image", file: "rgb.png", ...settings }, outputs, { tolerance: 0.02, ...options });

const TILES = Object.fromEntries([1001, 1002, 1012].map((number) => [number, { file: `tile.${number}.png` }]));
const SPACES = ["world", "object", "camera"];
const withAlpha = (alphaMode: string): GraphCase[] =>
  shown({ type: "vector-math", vector: `${alphaMode}.color`, vector001: `${alphaMode}.alpha` }, "vector", {
    nodes: { [alphaMode]: { type: "tex-image", file: alphaMode === "premul" ? "dark.png" : "rgba.png", alphaMode } },
    // Cycles rounds a colour to 8 bits again once it has multiplied it by alpha.
    tolerance: alphaMode === "straight" ? 0.04 : 0.03,
  });
const displaced = (node: Node): GraphCase[] =>
  shown({ type: "new-geometry" }, "normal", {
    nodes: { moved: node },
    displacement: "moved",
    tolerance: 0.01,
    blender: 5,
  }).map((one) => ({ ...one, name: nameOf(node, "as bump") }));

export const VALUE_CASES: GraphCase[] = [
  shown({ type: "tex-coord" }, "generated normal uv object camera window reflection"),
  shown({ type: "new-geometry" }, "position normal tangent trueNormal incoming backfacing"),
  // A mirrored copy of a mesh has two corners of each triangle swapped.
  shown({ type: "separate-xyz", vector: "geometry.parametric" }, "x"),
  shown({ type: "uv-map" }, "uv"),
  shown({ type: "uv-map", uvMap: "tiles" }, "uv"),
  ["x", "y"].flatMap((axis) => shown({ type: "tangent", axis }, "tangent")),
  shown({ type: "tangent", directionType: "uv-map" }, "tangent", { tolerance: 0.02 }),
  ["warmth", "wind", "tiles", "absent"].flatMap((attributeName) =>
    shown({ type: "attribute", attributeName }, "color fac alpha"),
  ),
  shown({ type: "attribute", attributeType: "object", attributeName: "tint" }, "color alpha"),
  shown({ type: "vertex-color" }, "color alpha"),
  shown({ type: "object-info" }, "location color alpha objectIndex"),
  shown({ type: "particle-info" }, "age velocity"),
  shown({ type: "fresnel", ior: 1.33 }, "fac"),
  [0.2, 0.7].flatMap((blend) => shown({ type: "layer-weight", blend }, "fresnel facing")),
  shown({ type: "light-path" }, "isCameraRay isDiffuseRay isSingularRay rayLength rayDepth"),
  shown({ type: "light-falloff", strength: 0.1, smooth: 20 }, "quadratic linear constant"),
  shown({ type: "camera-data" }, "viewVector viewZDepth viewDistance"),
  shown({ type: "wireframe", size: 0.021 }, "fac"),
  shown({ type: "wireframe", size: 0.28, usePixelSize: true }, "fac"),
  ["point", "vector", "normal"].flatMap((vectorType, index) =>
    [1, 2].flatMap((step) => {
      const [convertFrom, convertTo] = [SPACES[index], SPACES[(index + step) % 3]];
      const vector = vectorType === "point" ? "geometry.position" : [0.3, -0.2, 0.1];
      return shown({ type: "vector-transform", vectorType, convertFrom, convertTo, vector }, "vector");
    }),
  ),
  shown({ type: "bump", height: "slope.value", distance: 2, strength: 0.7 }, "normal", { tolerance: 0.01 }),
  shown({ type: "bump", height: "at.generated", distance: 0.05, invert: true }, "normal", { tolerance: 0.01 }),
  shown({ type: "bump", height: "waves.fac", distance: 0.01, filterWidth: 1 }, "normal", {
    nodes: { waves: { type: "tex-noise", vector: "geometry.position", scale: 4, detail: 0 } },
    tolerance: 0.01,
  }),
  ["tangent", "object", "world", "blender-world"].flatMap((space) =>
    shown({ type: "normal-map", space, color: [0.7, 0.35, 0.9], strength: 0.8 }, "normal", { tolerance: 0.03 }),
  ),
  shown({ type: "normal-map", convention: "directx", color: [0.7, 0.35, 0.9] }, "normal", {
    tolerance: 0.03,
    blender: 5,
  }),
  ["object", "world"].flatMap((space) =>
    shown({ type: "displacement", space, height: 2, midlevel: 0.3, scale: 1.5 }, "displacement"),
  ),
  ["object", "world", "tangent"].flatMap((space) =>
    shown({ type: "vector-displacement", space, vector: [0.2, 0.9, 0.6], midlevel: 0.1, scale: 3 }, "displacement", {
      tolerance: 0.02,
    }),
  ),
  displaced({ type: "displacement", space: "world", height: "slope.value", midlevel: 0, scale: 2 }),
  shown({ type: "bevel" }, "normal", { tolerance: 0.2 }),
  shown({ type: "ambient-occlusion", color: [0.2, 0.4, 0.6], distance: 1e-4 }, "color ao"),
  ["linear", "closest", "cubic"].flatMap((interpolation) =>
    ["repeat", "extend", "clip", "mirror"].flatMap((extension) => image({ interpolation, extension })),
  ),
  image({ extension: "clip" }, "alpha"),
  ["sphere", "tube", "box"].flatMap((projection) => image({ projection, vector: "at.generated" })),
  [0.3, 1].flatMap((projectionBlend) => image({ projection: "box", projectionBlend, vector: "at.generated" })),
  image({ colorSpace: "non-color" }),
  image({ file: "rgba.png" }, "color alpha"),
  image({ file: "rgba.png", colorSpace: "non-color" }),
  ["straight", "premul", "channel-packed", "none"].flatMap(withAlpha),
  image({ file: "deep.png" }, "color alpha"),
  image({ file: "float.exr" }, "color", { tolerance: 0.02 }),
  // Fed straight from a UV map, Cycles loads only the tiles that a vertex lies in.
  shown({ type: "tex-image", tiles: TILES, vector: "same" }, "color", {
    nodes: { same: { type: "vector-math", operation: "absolute", vector: "tiles" } },
    tolerance: 0.02,
  }),
  ["equirectangular", "mirror-ball"].flatMap((projection) =>
    shown({ type: "tex-environment", file: "rgb.png", projection, vector: "geometry.normal" }, "color", {
      tolerance: 0.006,
    }),
  ),
].flat();

const shader = (out: Node, options: Options = {}): GraphCase => ({
  ...options,
  name: nameOf(out),
  nodes: { ...options.nodes, out },
});

const color = [0.9, 0.6, 0.3];
const principled = (settings: object, options?: Options): GraphCase =>
  shader({ type: "bsdf-principled", baseColor: color, ...settings }, options);
const tilted = { nodes: { tilt: { type: "normal-map", color: [0.7, 0.35, 0.9] } }, blender: 5 } as const;
/** Cycles also counts facets that could not refract a light toward the viewer, which adds light in the fourth column. */
const frosted = { tolerance: 0.15 };
const two = {
  a: { type: "bsdf-diffuse", color },
  b: { type: "bsdf-anisotropic", roughness: 0 },
  weight: { type: "layer-weight" },
};

export const SHADER_CASES: GraphCase[] = [
  shader({ type: "bsdf-diffuse", color }),
  shader({ type: "bsdf-diffuse", color, roughness: 0.8 }),
  shader({ type: "bsdf-diffuse", color, normal: "tilt" }, tilted),
  shader({ type: "bsdf-translucent", color }),
  shader({ type: "bsdf-transparent", color }),
  ...["multi-ggx", "ggx", "beckmann"].flatMap((distribution) => [
    shader({ type: "bsdf-anisotropic", color, distribution, roughness: 0.7 }),
    shader({ type: "bsdf-glass", color, distribution, roughness: 0.6 }, frosted),
  ]),
  shader({ type: "bsdf-anisotropic", color, distribution: "ashikhmin-shirley", roughness: 0.4 }),
  shader({ type: "bsdf-anisotropic", color, anisotropy: 0.5, rotation: 0.1 }),
  shader({ type: "bsdf-anisotropic", color, anisotropy: -0.4, distribution: "beckmann" }),
  shader({ type: "bsdf-anisotropic", color, normal: "tilt", roughness: 0 }, tilted),
  shader({ type: "bsdf-glass", color, ior: 1.33 }),
  shader({ type: "bsdf-glass", thinFilmThickness: 350, thinFilmIor: 1.9 }, { blender: 5 }),
  shader({ type: "bsdf-refraction", color }),
  shader({ type: "bsdf-refraction", color, distribution: "ggx", roughness: 0.5 }, frosted),
  shader({ type: "bsdf-metallic" }),
  shader({ type: "bsdf-metallic", fresnelType: "physical-conductor", ior: [0.2, 0.9, 1.1], anisotropy: 0.7 }),
  shader(
    {
      type: "bsdf-metallic",
      fresnelType: "physical-conductor",
      roughness: 0,
      thinFilmThickness: 200,
      thinFilmIor: 1.8,
    },
    { blender: 5 },
  ),
  shader({ type: "bsdf-sheen", color, roughness: 0.7 }),
  shader({ type: "bsdf-sheen", color, roughness: 0.3 }),
  shader({ type: "bsdf-sheen", color, distribution: "ashikhmin", roughness: 0.8 }),
  shader({ type: "bsdf-toon", color, smooth: 0.3 }),
  shader({ type: "bsdf-toon", color, component: "glossy" }),
  shader({ type: "emission", color, strength: 2 }),
  shader({ type: "mix-shader", fac: "weight.facing", shader: "a", shader001: "b" }, { nodes: two }),
  shader({ type: "add-shader", shader: "a", shader001: "weight.facing" }, { nodes: two }),
  shader(
    { type: "mix-shader", fac: 0.3, shader: "a", shader001: "hole" },
    { nodes: { ...two, hole: { type: "holdout" } } },
  ),
  principled({}),
  principled({ roughness: 0, ior: 2, specularIorLevel: 0.8, specularTint: [1, 0.3, 0.5] }),
  principled({ roughness: 1, baseColor: 0 }),
  principled({ roughness: 0.8, distribution: "ggx", metallic: 0.5, diffuseRoughness: 0.6 }),
  principled({ metallic: 1, specularTint: [0.4, 1, 0.7], anisotropic: 0.8, anisotropicRotation: 0.2 }),
  principled({ transmissionWeight: 1, roughness: 0 }),
  principled({ transmissionWeight: 0.7, roughness: 0.5, specularTint: [1, 0.3, 0.5] }, frosted),
  principled({ transmissionWeight: 1, roughness: 0.5, thinWall: true }, { blender: 5, tolerance: 0.05 }),
  principled({ subsurfaceWeight: 0.8, subsurfaceAnisotropy: 0.3, thinWall: true }, { blender: 5 }),
  principled({ coatWeight: 0.8, coatRoughness: 0.4, coatTint: [0.5, 0.9, 1], emissionStrength: 0.5 }),
  principled({ coatWeight: 1, coatNormal: "tilt" }, tilted),
  principled({ sheenWeight: 0.9, sheenTint: [0.4, 0.6, 1], alpha: 0.6 }),
  principled({ normal: "tilt", roughness: 0.4 }, tilted),
  principled({ baseColor: 0.05, roughness: 0.3, thinFilmThickness: 420, thinFilmIor: 2 }),
  principled({ metallic: 1, thinFilmThickness: 300 }, { blender: 5 }),
  principled({ ior: 0.6, roughness: 0 }),
  principled(
    { roughness: 0.45 },
    {
      nodes: {
        ...HELPERS,
        moved: { type: "displacement", space: "world", height: "slope.value", midlevel: 0, scale: 1 },
      },
      displacement: "moved",
      blender: 5,
    },
  ),
];
