import type { Image, Matrix, Vector } from "./frame-values.js";
import type { GraphMaterial } from "./graph/graph.js";
import type { BlenderPass, BlenderPasses, PassName } from "./passes.js";

export type { BlenderPass, BlenderPasses, Image, Matrix, PassName, Vector };

/**
 * One frame of a scene as plain data: all that the tracer is told.
 *
 * Every number is finite and every index in range. Coordinates are right-handed and colours linear Rec. 709.
 * What is the same in two places, or in two frames, is the same object: the tracer stores a `Mesh`, `Image` or
 * `EnvironmentImage` once, and keeps what it built for it from frame to frame, by identity.
 */
export interface Frame {
  settings: RenderSettings;
  camera: Camera;
  environment: Environment;
  instances: readonly Instance[];
  lights: readonly Light[];
  /** Fills the box around the instances, the lights and the camera with the medium of this material; or all space. */
  fog?: { material: Material; endless?: boolean };
  /** For motion vectors: the cameras so many `frames` before and after. Instances have theirs for the same moments. */
  neighbors?: { cameras: readonly [Camera, Camera]; frames: number };
}

export type Pair = readonly [number, number];
export type Color = readonly [r: number, g: number, b: number];

export interface RenderSettings {
  width: number;
  height: number;
  /** Per pixel; with `noise`, the most that a pixel gets. */
  samples: number;
  /** N allows N + 1 scatterings; 0 is direct light. */
  maxBounces: number;
  /** So many reflections and refractions on glass do not count as bounces. Absent: 0. */
  glassBounces?: number;
  /** Further limits. The first four count as `maxBounces` does; `transparent` is how many surfaces a path may pass. */
  bounces?: { diffuse?: number; glossy?: number; transmission?: number; volume?: number; transparent?: number };
  /** The most that one sample of light may add, as the mean of its channels. A number limits indirect light. */
  clamp?: number | { direct?: number; indirect?: number };
  /** Roughens what a path meets after it has been spread, as Cycles' Filter Glossy does. Only shader graphs obey it. */
  filterGlossy?: number;
  /** Where false, shader graphs do not reflect or refract a ray that a diffuse surface sent. */
  caustics?: { reflective?: boolean; refractive?: boolean };
  /** Rays leave a triangle with no offset, as in Cycles, so that faces which lie in one place shade each other. */
  coincidentShadows?: boolean;
  /** Path guiding. Absent: where a trial finds that it pays. */
  guiding?: boolean;
  /** An unsigned 32-bit integer. */
  seed: number;
  /** `smooth` is a quadratic B-spline. The last two are Blender's. */
  filter: "box" | "smooth" | "blackman-harris" | "gaussian";
  /** In pixels. By default 1 for `box`, 2 for `smooth`, and else 1.5. */
  filterWidth?: number;
  /** After n samples, a cell stops if its relative standard error is below this times √(n / 64). */
  noise?: number;
  /** The camera sees alpha 0 in place of the environment, which still lights the scene. */
  transparent: boolean;
  passes: boolean;
  /** More of them, each at most once. */
  pass?: PassName[];
  /** Those that get a layer. Absent unless a pass needs them. */
  lightGroups?: string[];
  blenderPasses?: BlenderPasses;
  denoise: boolean;
}

export interface Placement {
  /** Local to world, invertible; in mid-shutter if there is `motion`. It may mirror and shear. */
  transform: Matrix;
  /** For motion blur: two or more transforms, evenly spaced from the shutter's opening to its closing. */
  motion?: readonly Matrix[];
}

/** Looks along local -z with +y up. Its transform is rigid. */
export type Camera = Placement & Lens;

export type Lens = {
  /** Absent or 0: a pinhole. */
  lensRadius?: number;
  focusDistance?: number;
  /** Absent: a circle. With `blades`, a polygon with a side `rotation` degrees from +x. `ratio` divides its width. */
  aperture?: { blades?: number; rotation: number; ratio: number };
  /** Moves the view right and up, in heights of the picture. */
  shift?: Pair;
  /** Clipping distances: along the axis, or along each ray in a panorama. */
  near?: number;
  far?: number;
  /** A pixel's width over its height; 1 if absent. */
  pixelAspect?: number;
} /** `tanHalfFov` is the tangent of half the vertical field of view. */ & (
  | { type: "perspective"; tanHalfFov: number }
  | { type: "orthographic"; halfHeight: number }
  /** The degrees at the picture's left and right edges, and at its bottom and top. */
  | { type: "equirectangular"; longitude: Pair; latitude: Pair }
  /** Equidistant, with `fov` degrees across each side; or equisolid, with a `focalLength` in heights of the picture. */
  | { type: "fisheye"; fov: number; focalLength?: number }
);

/** A ray is named after what sent it: the camera, a kind of scattering at a surface, or a medium. */
export type RayType = "camera" | "diffuse" | "glossy" | "transmission" | "volume";

export type Sky =
  | { type: "color"; color: Color }
  /** Blends by (y + 1) / 2. */
  | { type: "gradient"; bottom: Color; top: Color }
  /** A world direction d is looked up at `toMap` · d: u = 0.5 + atan2(z, x) / 2π, and v = acos(y) / π from the top. */
  | { type: "image"; image: EnvironmentImage; intensity: number; toMap: Matrix; tint?: Color };

export type Environment = Sky & {
  /** Other rays see black. Absent: all see it. */
  visibleTo?: readonly RayType[];
  /** What the camera sees in its place. */
  backdrop?: Sky;
  /** Its light group. */
  group?: string;
};

export interface EnvironmentImage {
  width: number;
  height: number;
  /** RGB from the top row down, none negative. */
  pixels: Float32Array;
}

export interface Instance extends Placement {
  /** One sphere, one `Curves`, or any number of meshes. */
  parts: readonly Part[];
  /** The rays that meet it. Absent: all. */
  visibleTo?: readonly (RayType | "shadow")[];
  /** The camera sees a hole in its place, with alpha 0. */
  holdout?: boolean;
  /** Splits its triangles before a graph displaces them. Absent: only the vertices that it has are moved. */
  dicing?: Dicing;
  /** For the object id pass: from 1 up, and the same in every frame. */
  id: number;
  /** For Cryptomatte, and absent without it. Its `asset` is by default the same. */
  name?: string;
  asset?: string;
  /** The light group of its emission. */
  group?: string;
  /** Its transforms at the moments of the frame's `neighbors`. Meshes that deform also have `MOTION_ATTRIBUTES`. */
  neighbors?: readonly Matrix[];
  /** Whether its transform or vertices differ in any frame of the scene. The others are built into one tree, once. */
  animated: boolean;
  /**
   * What shader graphs read of the object: one to four numbers by name. Beside the user's own names there are `color`
   * (RGBA), `index`, `random`, `instancer.generated`, `instancer.uv`, and `particle.` with each output of Particle Info.
   */
  attributes?: Readonly<Record<string, readonly number[]>>;
}

/** How long edges are to be: in pixels where the camera sees them, or in the world's units. */
export type Dicing = { pixels: number } | { length: number };

export interface Part {
  shape: Mesh | Sphere | Curves;
  material: Material;
  /** For Cryptomatte. Materials that look alike are one object, whatever they are called. */
  materialName?: string;
}

/** Radius 1 about the local origin. Its u and v are those of an environment map. */
export interface Sphere {
  type: "sphere";
}

/** Triangles, counter-clockwise from outside in local space. They may be degenerate, and normals may be unusable. */
export interface Mesh {
  type: "mesh";
  /** xyz per vertex. */
  positions: Float32Array;
  indices: Uint32Array;
  /** xyz per vertex. Absent: flat shading. */
  normals?: Float32Array;
  /** xyz and the bitangent's sign per vertex. Absent: the tracer derives them from the UVs. */
  tangents?: Float32Array;
  /** uv per vertex, with v = 0 at an image's top row. */
  uv0?: Float32Array;
  uv1?: Float32Array;
  /** Linear RGBA per vertex. It multiplies the material's `color` and opacity. */
  colors?: Float32Array;
  /**
   * What shader graphs read by name: one to four numbers per vertex. A UV map here has v = 0 at an image's bottom, and
   * its tangents are `NAME.tangent`. The nodes look for `generated`, `pointiness` and `randomPerIsland`.
   */
  attributes?: Readonly<Record<string, Float32Array>>;
  /**
   * For motion blur: two or more poses, evenly spaced from the shutter's opening to its closing. All meshes of an
   * instance have as many. The mesh's own arrays are those of mid-shutter.
   */
  motion?: readonly Pose[];
}

/** Without normals, it has the mesh's. */
export type Pose = Pick<Mesh, "positions" | "normals">;

/** Strands that follow Catmull-Rom splines through their points, or a cloud of spheres. It has at least one. */
export interface Curves {
  type: "curves";
  /** A ribbon is flat and faces each ray. `round` is swept by a sphere, and `tube` is that with flat ends. */
  form: "ribbon" | "round" | "tube" | "spheres";
  /** xyz and a radius per point, none negative. */
  points: Float32Array;
  /** Each strand's first point, then the number of points. A strand has one or more. Absent for spheres. */
  starts?: Uint32Array;
  /** The straight steps from one point to the next: a power of two up to 128. Absent: as many as look smooth. */
  steps?: number;
  /** If false, a ray that leaves a strand or a sphere cannot meet it again, as in Cycles. */
  selfShadow: boolean;
  /** The first strand's number, which its random number follows from. Absent: 0. */
  firstStrand?: number;
  /** As a mesh's `uv0`. Absent: u runs from root to tip. */
  uvs?: CurveAttribute;
  colors?: CurveAttribute;
  attributes?: Readonly<Record<string, CurveAttribute>>;
}

/** One to four numbers for each point or for each strand. */
export interface CurveAttribute {
  values: Float32Array;
  width: number;
  perPoint: boolean;
}

export type Wrap = "repeat" | "clamp" | "mirror";

export type Texture = {
  uvSet: 0 | 1;
  /** [a, b, c, d, e, f] looks up (a u + b v + c, d u + e v + f). */
  uvTransform: readonly number[];
} & (
  | { type: "image"; image: Image; srgb: boolean; wrapU: Wrap; wrapV: Wrap; filter: "nearest" | "linear" }
  /** Unit squares: `even` where floor(u) + floor(v) is even. */
  | { type: "checker"; even: Color; odd: Color }
);

/** `value` times the texture's RGB. */
export interface ColorInput {
  value: Color;
  texture?: Texture;
}

/** `value` times one channel of the texture (0 to 3; alpha is always linear), plus `offset`. */
export interface NumberInput {
  value: number;
  texture?: Texture;
  channel?: 0 | 1 | 2 | 3;
  offset?: number;
}

/** A tangent-space normal map, with +y toward an image's top. */
export interface NormalMap {
  texture: Texture;
  scale: number;
}

export interface Opacity {
  alpha: NumberInput;
  /** Opaque from this alpha up and absent below it. Without it, alpha is the share of light that is stopped. */
  cutoff?: number;
}

/** glTF's metallic-roughness model and its extensions. Absent parts are off. Both faces look alike. */
export interface PbrMaterial {
  type: "pbr";
  color: ColorInput;
  metallic: NumberInput;
  roughness: NumberInput;
  /** At least 1. Specular-glossiness materials use 1000, which makes `specularColor` the reflectance. */
  ior: number;
  specular: NumberInput;
  specularColor: ColorInput;
  normalMap?: NormalMap;
  /** Radiance, from both faces. */
  emission?: ColorInput;
  opacity?: Opacity;
  /** Back-face culling, as glTF has it: camera rays pass through a face that they meet from behind. */
  singleSided?: boolean;
  /** Through a thin wall, unless there is a `volume`. */
  transmission?: NumberInput;
  /** Makes the solid's index depend on the wavelength: 20 over its Abbe number. */
  dispersion?: number;
  /** The share of the diffuse layer that scatters to the far side instead, in its own colour. */
  diffuseTransmission?: { weight: NumberInput; color: ColorInput };
  /** A thin film, whose `thickness` is in nanometres. */
  iridescence?: { weight: NumberInput; ior: number; thickness: NumberInput };
  /** Makes the mesh a solid. `absorption` is per unit of world length. */
  volume?: { absorption: Color };
  clearcoat?: { weight: NumberInput; roughness: NumberInput; normalMap?: NormalMap };
  /** The share of the diffuse base that scatters beneath the surface, and its mean free paths in world units. */
  subsurface?: { weight: NumberInput; radius: Color };
  sheen?: { color: ColorInput; roughness: NumberInput };
  /** `direction` is the cosine and sine of the rotation; `texture` holds a direction in RG and a strength in B. */
  anisotropy?: { strength: number; direction: readonly [number, number]; texture?: Texture };
}

/** Chiang's model of a fibre. */
export interface HairMaterial {
  type: "hair";
  /** What a mass of it looks like. With `melanin`, a dye on top of that. */
  color: ColorInput;
  /** From 0 for white to 1 for black, and the share of it that is red. */
  melanin: NumberInput;
  redness: NumberInput;
  /** Along the fibre, and around it. */
  roughness: NumberInput;
  radialRoughness: NumberInput;
  /** Sharpens the first reflection. */
  coat: NumberInput;
  ior: number;
  /** Of the cuticle's scales, in radians. */
  tilt: number;
  /** By how much each strand's melanin and roughness may differ, as shares of them. */
  randomColor: number;
  randomRoughness: number;
}

export type Material =
  | { type: "lambertian"; color: ColorInput }
  | { type: "metal"; color: ColorInput; fuzz: number }
  | { type: "glass"; color: ColorInput; ior: number; roughness: NumberInput }
  /** `color` is radiance, from both faces. */
  | { type: "emissive"; color: ColorInput }
  /** Shows `color` whatever the light, and lights nothing. */
  | { type: "unlit"; color: ColorInput; opacity?: Opacity; singleSided?: boolean }
  /**
   * The camera sees through it, less the light that other objects keep from it; that shadow lands in alpha too,
   * scaled by vertex alpha. Either all catchers of a frame have vertex colours, or none has.
   */
  | { type: "shadow-catcher" }
  /** Fills a closed shape, which has no surface. `density` is the extinction and `emission` the radiance, per unit of length. */
  | { type: "volume"; density: number; color: Color; anisotropy: number; emission: Color }
  | PbrMaterial
  | HairMaterial
  | GraphMaterial;

/** Unit vectors at right angles: where the light goes, and where its height runs. */
export interface Aim {
  direction: Vector;
  up: Vector;
}

export type Falloff = "inverse-square" | "inverse" | "none";

export type Light = {
  /** Colour times intensity. */
  intensity: Color;
  shadows: boolean;
  /** Absent: all but the camera. */
  visibleTo?: readonly RayType[];
  /** It lights no vertex that a path reaches after more scatterings than this. */
  maxBounces?: number;
  /** If false, scattered rays do not find it. */
  mis?: boolean;
  /** Its light group. */
  group?: string;
  /** Its emission multiplies an area light, or a `sphere` with a cone. Its UVs span the one, or the cone of the other. */
  material?: Material;
} & (
  | {
      type: "directional";
      /** Of travel; a unit vector. */
      direction: Vector;
      /** The sine of the angular radius; 0 gives hard shadows. */
      sinRadius: number;
    }
  | {
      type: "point";
      position: Vector;
      falloff: Falloff;
      /** Above 0, shadows are soft. */
      radius: number;
      /** The radius of a ball of radiance `intensity` that only the camera sees; 0 for none. */
      marker: number;
      /** Makes it a spot light, with glTF's falloff from the inner angle to the outer. */
      cone?: { direction: Vector; cosInner: number; cosOuter: number };
    }
  | {
      /** Blender's point and spot lights. Rays find them and pass through. `intensity` is per steradian. */
      type: "sphere";
      position: Vector;
      radius: number;
      /** Makes it a disk that faces each point that it lights. */
      softFalloff: boolean;
      falloff: Falloff;
      /** The light at distance d is multiplied by d² / (d² + smooth). */
      smooth: number;
      /** Fades by smoothstep between the cosines. `scale` stretches the cone in width and height. */
      cone?: Aim & { cosInner: number; cosOuter: number; scale: Pair };
    }
  | (Aim & {
      /** One-sided. Rays find it and pass through. `intensity` is its radiance at a spread of 180. */
      type: "area";
      position: Vector;
      size: Pair;
      shape: "rectangle" | "ellipse";
      /** The beam's whole angle in degrees. A narrower one holds the same power. */
      spread: number;
      falloff: Falloff;
      smooth: number;
    })
);
