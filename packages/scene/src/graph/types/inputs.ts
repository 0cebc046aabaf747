import { choice, color, flag, float, image, name, type NodeType, vector } from "../node-type.js";

const normal = vector("normal");
const interpolation = choice("linear", "closest", "cubic", "smart");

/** The nodes that read the surface, the ray or an image. */
export const INPUTS = {
  "tex-image": {
    about: "An image, with (0, 0) at its bottom left.",
    inputs: { vector: vector("uv"), projectionBlend: float(0) },
    properties: {
      image,
      projection: choice("flat", "box", "sphere", "tube"),
      interpolation,
      extension: choice("repeat", "extend", "clip", "mirror"),
    },
    outputs: { color: "color", alpha: "float" },
  },
  "tex-environment": {
    about: "A panorama, looked up by a direction with +Z up.",
    inputs: { vector: vector("position") },
    properties: { image, projection: choice("equirectangular", "mirror-ball"), interpolation },
    outputs: { color: "color" },
  },
  "tex-coord": {
    about: "The point in several spaces.",
    // The rows of the map from the world to another object's space, which `object` gives if `useTransform` is set.
    inputs: {
      objectX: vector([1, 0, 0]),
      objectY: vector([0, 1, 0]),
      objectZ: vector([0, 0, 1]),
      objectOffset: vector(),
    },
    properties: { fromInstancer: flag(), useTransform: flag() },
    outputs: {
      generated: "vector",
      normal: "vector",
      uv: "vector",
      object: "vector",
      camera: "vector",
      window: "vector",
      reflection: "vector",
    },
  },
  "uv-map": {
    about: "A UV map by name, or the mesh's first.",
    inputs: {},
    properties: { uvMap: name, fromInstancer: flag() },
    outputs: { uv: "vector" },
  },
  tangent: {
    about: "A direction along the surface, around an axis or along a UV map's u.",
    inputs: {},
    properties: { directionType: choice("radial", "uv-map"), axis: choice("z", "x", "y"), uvMap: name },
    outputs: { tangent: "vector" },
  },
  attribute: {
    about: "A named attribute of the mesh or of the object.",
    inputs: {},
    properties: { attributeType: choice("geometry", "object", "instancer", "view-layer"), attributeName: name },
    outputs: { color: "color", vector: "vector", fac: "float", alpha: "float" },
  },
  "vertex-color": {
    about: "A colour attribute by name, or the mesh's vertex colours.",
    inputs: {},
    properties: { layerName: name },
    outputs: { color: "color", alpha: "float" },
  },
  "new-geometry": {
    about: "Blender's Geometry node: the surface at this point, in the world's space.",
    inputs: {},
    outputs: {
      position: "vector",
      normal: "vector",
      tangent: "vector",
      trueNormal: "vector",
      incoming: "vector",
      parametric: "vector",
      backfacing: "float",
      pointiness: "float",
      randomPerIsland: "float",
    },
  },
  "object-info": {
    about: "The object that the surface belongs to.",
    inputs: { materialIndex: float(0) },
    outputs: {
      location: "vector",
      color: "color",
      alpha: "float",
      objectIndex: "float",
      materialIndex: "float",
      random: "float",
    },
  },
  "hair-info": {
    about: "Blender's Curves Info: the strand that is seen.",
    inputs: {},
    outputs: {
      isStrand: "float",
      intercept: "float",
      length: "float",
      thickness: "float",
      tangentNormal: "vector",
      random: "float",
    },
  },
  "point-info": {
    about: "The sphere of a point cloud that is seen.",
    inputs: {},
    outputs: { position: "vector", radius: "float", random: "float" },
  },
  "particle-info": {
    about: "The particle that the object is an instance of.",
    inputs: {},
    outputs: {
      index: "float",
      random: "float",
      age: "float",
      lifetime: "float",
      location: "vector",
      size: "float",
      velocity: "vector",
      angularVelocity: "vector",
    },
  },
  fresnel: {
    about: "The share of light that a smooth boundary reflects.",
    inputs: { ior: float(1.5), normal },
    outputs: { fac: "float" },
  },
  "layer-weight": {
    about: "Weights that rise toward grazing angles.",
    inputs: { blend: float(0.5), normal },
    outputs: { fresnel: "float", facing: "float" },
  },
  "light-path": {
    about: "The ray that found this point.",
    inputs: {},
    outputs: {
      isCameraRay: "float",
      isShadowRay: "float",
      isDiffuseRay: "float",
      isGlossyRay: "float",
      isSingularRay: "float",
      isReflectionRay: "float",
      isTransmissionRay: "float",
      isVolumeScatterRay: "float",
      rayLength: "float",
      rayDepth: "float",
      diffuseDepth: "float",
      glossyDepth: "float",
      transparentDepth: "float",
      transmissionDepth: "float",
      portalDepth: "float",
    },
  },
  "light-falloff": {
    about: "A strength that makes emitted light fade by the square of distance, by distance, or not at all.",
    inputs: { strength: float(100), smooth: float(0) },
    outputs: { quadratic: "float", linear: "float", constant: "float" },
  },
  "camera-data": {
    about: "The point as the camera sees it.",
    inputs: {},
    outputs: { viewVector: "vector", viewZDepth: "float", viewDistance: "float" },
  },
  wireframe: {
    about: "1 near the edges of triangles.",
    inputs: { size: float(0.01) },
    properties: { usePixelSize: flag() },
    outputs: { fac: "float" },
  },
  bump: {
    about: "Tilts a normal by the slope of a height.",
    inputs: { strength: float(1), distance: float(1), filterWidth: float(0.1), height: float(1), normal },
    properties: { invert: flag() },
    outputs: { normal: "vector" },
  },
  "normal-map": {
    about: "Reads a colour as a normal.",
    inputs: { strength: float(1), color: color([0.5, 0.5, 1]) },
    properties: {
      space: choice("tangent", "object", "world", "blender-object", "blender-world"),
      uvMap: name,
      convention: choice("opengl", "directx"),
      base: choice("displaced", "original"),
    },
    outputs: { normal: "vector" },
  },
  displacement: {
    about: "A height along the normal, for the displacement output.",
    inputs: { height: float(0), midlevel: float(0.5), scale: float(1), normal },
    properties: { space: choice("object", "world") },
    outputs: { displacement: "vector" },
  },
  "vector-displacement": {
    about: "An offset in any direction, for the displacement output.",
    inputs: { vector: color(0), midlevel: float(0), scale: float(1) },
    properties: { space: choice("tangent", "object", "world") },
    outputs: { displacement: "vector" },
  },
  "vector-transform": {
    about: "Takes a point, a vector or a normal from one space to another.",
    inputs: { vector: vector(0.5) },
    properties: {
      vectorType: choice("vector", "point", "normal"),
      convertFrom: choice("world", "object", "camera"),
      convertTo: choice("object", "world", "camera"),
    },
    outputs: { vector: "vector" },
  },
  bevel: {
    about: "Gives its normal back: edges are not rounded.",
    inputs: { radius: float(0.05), samples: float(4), normal },
    outputs: { normal: "vector" },
  },
  "ambient-occlusion": {
    about: "Gives its colour back: nothing occludes.",
    inputs: { color: color(1), distance: float(1), samples: float(16), normal },
    properties: { inside: flag(), onlyLocal: flag() },
    outputs: { color: "color", ao: "float" },
  },
} satisfies Record<string, NodeType>;
