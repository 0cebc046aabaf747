/** What the exporter in apps/blender reports. Keys keep Blender's names. */
import type { Matrix, Vector } from "../frame.js";

/** The name of a file in the session's scratch folder. */
export type Blob = string;
export type Rgba = readonly [number, number, number, number];

export interface Survey {
  file_version: Vector;
  name: string;
  frame_current: number;
  frame_start: number;
  frame_end: number;
  frame_step: number;
  camera: string | null;
  render: {
    resolution_x: number;
    resolution_y: number;
    resolution_percentage: number;
    pixel_aspect_x: number;
    pixel_aspect_y: number;
    fps: number;
    fps_base: number;
    film_transparent: boolean;
    use_motion_blur: boolean;
    motion_blur_shutter: number;
    motion_blur_position: "START" | "CENTER" | "END";
    use_border: boolean;
    use_freestyle: boolean;
    use_compositing: boolean;
    use_sequencer: boolean;
    use_multiview: boolean;
    use_single_layer: boolean;
  };
  cycles: CyclesSettings;
  curves: { shape: "RIBBONS" | "THICK" | "THICK_LINEAR"; subdivisions: number };
  view: ViewSettings;
  working_space: string;
  cameras: { name: string; name_full: string }[];
  markers: { frame: number; camera: string }[];
  view_layers: ViewLayer[];
  /** Blender's own. */
  version: number[];
  mist: { start: number; depth: number; falloff: "LINEAR" | "QUADRATIC" | "INVERSE_QUADRATIC" } | null;
  world_lightgroup: string;
  /** Those that are not 0. */
  pass_indices: Record<"objects" | "materials", Record<string, number>>;
  /** The types of its nodes that feed another. */
  compositor: string[];
  strips: string[];
  libraries: { path: string; is_archive: boolean }[];
  missing_blocks: { name: string; library: string }[];
  data_files: { name: string; kind: string; path: string }[];
  /** The texts that would run when the file is opened. */
  scripts: string[];
  drivers: { owner: string; path: string; type: string; is_simple_expression: boolean; is_valid: boolean }[];
  has_actions: boolean;
  node_types: string[];
  has_volume_sequences: boolean;
  image_sources: string[];
  rigid_body_cache: PointCache | null;
  /** By `name_full`, as are all references to data-blocks. */
  objects: Record<string, ObjectSurvey>;
  scene_objects: string[];
}

export interface CyclesSettings {
  samples: number;
  seed: number;
  use_animated_seed: boolean;
  use_adaptive_sampling: boolean;
  adaptive_threshold: number;
  use_denoising: boolean;
  use_layer_samples: "USE" | "BOUNDED" | "IGNORE";
  max_bounces: number;
  diffuse_bounces: number;
  glossy_bounces: number;
  transmission_bounces: number;
  volume_bounces: number;
  transparent_max_bounces: number;
  sample_clamp_direct: number;
  sample_clamp_indirect: number;
  blur_glossy: number;
  caustics_reflective: boolean;
  caustics_refractive: boolean;
  pixel_filter_type: "BOX" | "GAUSSIAN" | "BLACKMAN_HARRIS";
  filter_width: number;
  film_exposure: number;
  film_transparent_glass: boolean;
  use_fast_gi: boolean;
  rolling_shutter_type: string;
}

export interface ViewSettings {
  display: string;
  view_transform: string;
  look: string;
  exposure: number;
  gamma: number;
  use_white_balance?: boolean;
  curves?: Curves;
}

export interface ViewLayer {
  name: string;
  use: boolean;
  is_active: boolean;
  samples: number;
  use_sky: boolean;
  use_solid: boolean;
  use_denoising: boolean;
  /** The names of its properties that are true, with those of Cycles. */
  switches: string[];
  pass_cryptomatte_depth: number;
  lightgroups: string[];
  aovs: string[];
}

export interface PointCache {
  is_baked: boolean;
  frame_start: number;
  use_disk_cache: boolean;
  use_external: boolean;
  folder: string;
}

export interface ObjectSurvey {
  name: string;
  type: string;
  parent: string | null;
  hide_render: boolean;
  lightgroup: string;
  is_keyed: boolean;
  has_shape_keys: boolean;
  has_constraints: boolean;
  is_rigid_body: boolean;
  modifiers: Modifier[];
}

export interface Modifier {
  name: string;
  type: string;
  object?: string | null;
  cache?: PointCache;
  particles?: { type: string; render_type: string; physics_type: string; use_hair_dynamics: boolean };
  fluid?: { domain_type: string; cache_type: string; has_cache_baked_any: boolean };
  /** The types of a geometry node tree's nodes. */
  nodes?: string[];
  /** Where its cache is. */
  folder?: string;
  file?: string;
}

export interface FrameDump {
  camera: CameraDump | null;
  world: WorldDump | null;
  material_override: string | null;
  materials: Record<string, MaterialDump>;
  groups: Record<string, Tree>;
  images: Record<string, ImageDump>;
  seed: number;
  view: { exposure: number; gamma: number };
}

export interface CameraDump {
  name: string;
  matrix: Matrix;
  motion: Matrix[];
  /** Absent if the camera is another kind of object. */
  lens?: LensDump;
  focus?: Vector;
}

export interface LensDump {
  type: string;
  lens: number;
  ortho_scale: number;
  sensor_fit: "AUTO" | "HORIZONTAL" | "VERTICAL";
  sensor_width: number;
  sensor_height: number;
  shift_x: number;
  shift_y: number;
  clip_start: number;
  clip_end: number;
  panorama_type: string;
  fisheye_fov: number;
  fisheye_lens: number;
  latitude_min: number;
  latitude_max: number;
  longitude_min: number;
  longitude_max: number;
  dof: {
    use_dof: boolean;
    focus_distance: number;
    aperture_fstop: number;
    aperture_blades: number;
    aperture_rotation: number;
    aperture_ratio: number;
  };
}

export interface WorldDump {
  name_full: string;
  color: Vector;
  tree: Tree | null;
  visibility: Record<"camera" | "diffuse" | "glossy" | "transmission" | "scatter", boolean>;
}

export interface MaterialDump {
  diffuse_color: Rgba;
  metallic: number;
  roughness: number;
  specular_intensity: number;
  pass_index: number;
  displacement_method: "BUMP" | "DISPLACEMENT" | "BOTH";
  use_transparent_shadow: boolean;
  cycles: { emission_sampling: string; use_bump_map_correction: boolean };
  tree: Tree | null;
}

export interface ImageDump {
  name_full: string;
  source: "FILE" | "SEQUENCE" | "MOVIE" | "GENERATED" | "VIEWER" | "TILED";
  alpha_mode: string;
  path: string;
  colorspace: string;
  is_data: boolean;
  tiles: number[];
  packed: { tile: number; data: Blob }[];
}

export interface Tree {
  output: string | null;
  nodes: Record<string, NodeDump>;
}

export type SocketValue = number | boolean | string | readonly number[] | null;

export interface Socket {
  id: string;
  name: string;
  type: string;
  value: SocketValue;
  /** The node and the output that feed an input. */
  link?: [string, string] | null;
  hide_value?: true;
}

export interface Curves {
  extend: string;
  clip_min_x: number;
  clip_max_x: number;
  points: [number, number, string][][];
}

export interface ImageUser {
  frame_duration: number;
  frame_offset: number;
  frame_start: number;
  use_cyclic: boolean;
}

export interface NodeDump {
  type: string;
  properties: Record<string, SocketValue>;
  inputs: Socket[];
  outputs: Socket[];
  /** Set if it is muted: the input that each output passes on. */
  bypass?: Record<string, string>;
  group?: string;
  image?: string;
  image_user?: ImageUser;
  object_matrix?: Matrix;
  texture_mapping?: { vector_type: string; translation: Vector; rotation: Vector; scale: Vector } & Record<
    `mapping_${"x" | "y" | "z"}`,
    string
  >;
  ramp?: {
    interpolation: string;
    color_mode: string;
    hue_interpolation: string;
    elements: { position: number; color: Rgba }[];
  };
  curves?: Curves;
}

/** What a material reads of a mesh, beyond its shape. */
export interface MeshNeeds {
  generated: boolean;
  default_color: boolean;
  default_uv: boolean;
  pointiness: boolean;
  islands: boolean;
  /** Whether it reads what differs between instances. */
  instances: boolean;
  attributes: string[];
  /** UV maps; "" is the first. */
  tangents: string[];
}

export interface ObjectFlags {
  name: string;
  name_full: string;
  visible_camera: boolean;
  visible_diffuse: boolean;
  visible_glossy: boolean;
  visible_transmission: boolean;
  visible_shadow: boolean;
  visible_volume_scatter: boolean;
  is_shadow_catcher: boolean;
  is_holdout: boolean;
  is_indirect_only: boolean;
  use_motion_blur: boolean;
  has_light_linking: boolean;
  custom: Record<string, number | number[]>;
}

/** An object, or all instances of one piece of geometry by one instancer. */
export interface ObjectDump extends ObjectFlags {
  type: string;
  color: Rgba;
  pass_index: number;
  materials: (string | null)[];
  instancer: ObjectFlags | null;
  light?: LightDump;
  /** Absent for an emitter that shows only its hair. Both are absent for a type that is not exported. */
  geometry?: MeshDump | CurvesDump | VoxelDump;
  /** Its mesh's poses from the shutter's opening to its closing, or its vertices' speeds and how long it is open. */
  deformation?:
    | { poses: { positions: Blob; normals: AttributeDump | null; corners: number }[]; corners: number }
    | { velocity: Blob; seconds: number }
    | null;
  /** Of adaptive subdivision. */
  dicing?: { pixels: number } | { length: number } | null;
  hair?: HairDump[];
  /** For each instance: 12 floats, and 12 for each moment of motion blur. */
  matrices: Blob;
  motion?: Blob;
  random_ids?: Blob;
  /** Generated coordinates and UVs on the instancer. */
  origins?: [Blob, Blob];
  /** Index, birth, lifetime, size, location, velocity and angular velocity. */
  particles?: Blob;
}

export interface LightDump {
  type: "POINT" | "SUN" | "SPOT" | "AREA";
  color: Vector;
  energy: number;
  use_shadow: boolean;
  /** These four came with Blender 4.5. */
  exposure?: number;
  normalize?: boolean;
  use_temperature?: boolean;
  temperature_color?: Vector;
  /** The rest depend on its type. */
  shadow_soft_size: number;
  use_soft_falloff: boolean;
  angle: number;
  spot_size: number;
  spot_blend: number;
  shape: "SQUARE" | "RECTANGLE" | "DISK" | "ELLIPSE";
  size: number;
  size_y: number;
  spread: number;
  tree: Tree | null;
  cycles: { max_bounces: number; use_multiple_importance_sampling: boolean; is_portal: boolean };
}

export interface AttributeDump {
  domain: string;
  width: number;
  is_integer: boolean;
  data: Blob;
}

/** Hair curves, or a point cloud. */
export interface CurvesDump {
  type: "curves" | "points";
  starts: Blob | null;
  default_uv: string | null;
  /** With `position` and `radius`. */
  attributes: Record<string, AttributeDump>;
}

/** One particle system's strands. */
export interface HairDump {
  /** In the world's space, which `matrix` leads to. */
  positions: Blob;
  points_per_strand: number;
  matrix: Matrix;
  /** The slot, from 1. */
  material: number;
  radius_scale: number;
  root_radius: number;
  tip_radius: number;
  shape: number;
  use_close_tip: boolean;
  /** The rest is the emitter's, at each root. Colours are sRGB. */
  texture_space: [Vector, Vector];
  default_uv: string | null;
  uv_maps: Record<string, AttributeDump>;
  colors: Record<string, AttributeDump>;
}

export type VoxelDump = {
  type: "voxels";
  /** Those that Blender has read the grids from, or has looked for. */
  files: string[];
  /** Why there are no grids, as the end of a sentence about the object. */
  problem: string | null;
} & (
  | { kind: "smoke"; resolution: Vector; texture_space: [Vector, Vector]; grids: Record<string, Blob> }
  | { kind: "volume"; vdb: Blob | null; object_space: boolean }
);

export interface MeshDump {
  type: "mesh";
  positions: Blob;
  corner_vertices: Blob | null;
  triangle_corners: Blob;
  triangle_faces: Blob;
  face_materials: Blob | null;
  normals: AttributeDump | null;
  default_uv: string | null;
  default_color: string | null;
  /** Its centre and half its size. */
  texture_space: [Vector, Vector];
  attributes: Record<string, AttributeDump>;
  undeformed?: Blob;
  edges?: Blob;
  vertex_normals?: Blob;
  tangents: Record<string, { domain: string; directions: Blob; signs: Blob }>;
}
