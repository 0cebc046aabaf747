// The parts of glTF 2.0 that bear on a picture, with the specification's defaults. Other keys are dropped.
import * as z from "zod/mini";
import { _default as preset, object, optional } from "zod/mini";
import { materialExtensions, materialSchema } from "./material-schema.js";
import { amount, index, list, numbers, real } from "./values.js";

const link = optional(index);
const offset = preset(index, 0);
const name = optional(z.string());
const weights = optional(z.array(real));
const attributes = z.record(z.string(), index);

const meshopt = optional(
  object({
    buffer: index,
    byteOffset: offset,
    byteLength: index,
    byteStride: index,
    count: index,
    mode: z.enum(["ATTRIBUTES", "TRIANGLES", "INDICES"]),
    filter: optional(z.enum(["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"])),
  }),
);

const bufferView = object({
  buffer: index,
  byteOffset: offset,
  byteLength: index,
  byteStride: link,
  extensions: optional(object({ EXT_meshopt_compression: meshopt, KHR_meshopt_compression: meshopt })),
});

const accessor = object({
  bufferView: link,
  byteOffset: offset,
  componentType: z.literal([5120, 5121, 5122, 5123, 5125, 5126]),
  normalized: optional(z.boolean()),
  count: index,
  type: z.enum(["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]),
  min: optional(z.array(z.unknown())),
  max: optional(z.array(z.unknown())),
  sparse: optional(
    object({
      count: index,
      indices: object({ bufferView: index, byteOffset: offset, componentType: z.literal([5121, 5123, 5125]) }),
      values: object({ bufferView: index, byteOffset: offset }),
    }),
  ),
});

const primitive = object({
  attributes,
  indices: link,
  material: link,
  mode: preset(index.check(z.lte(6)), 4),
  targets: list(attributes),
  extensions: optional(
    object({
      KHR_draco_mesh_compression: optional(object({ bufferView: index, attributes })),
      KHR_materials_variants: optional(object({ mappings: list(object({ material: index, variants: list(index) })) })),
    }),
  ),
});

const node = object({
  name,
  children: optional(z.array(index)),
  matrix: optional(numbers(16)),
  translation: optional(numbers(3)),
  rotation: optional(numbers(4)),
  scale: optional(numbers(3)),
  mesh: link,
  skin: link,
  camera: link,
  weights,
  extensions: optional(
    z.partial(
      object({
        KHR_lights_punctual: object({ light: index }),
        KHR_node_visibility: object({ visible: preset(z.boolean(), true) }),
        EXT_mesh_gpu_instancing: object({ attributes }),
      }),
    ),
  ),
});

const camera = z.discriminatedUnion("type", [
  object({
    type: z.literal("perspective"),
    name,
    perspective: object({ yfov: z.number().check(z.gt(0), z.lt(Math.PI)), aspectRatio: optional(real) }),
  }),
  object({
    type: z.literal("orthographic"),
    name,
    orthographic: object({ xmag: real, ymag: real.check(z.refine((y) => y !== 0, "It must not be 0.")) }),
  }),
]);

const light = object({
  type: z.enum(["directional", "point", "spot"]),
  color: preset(z.tuple([amount, amount, amount]), [1, 1, 1]),
  intensity: preset(amount, 1),
  spot: z.prefault(object({ innerConeAngle: preset(real, 0), outerConeAngle: preset(real, Math.PI / 4) }), {}),
});

const channelTarget = object({
  node: link,
  path: z.string(),
  extensions: optional(object({ KHR_animation_pointer: optional(object({ pointer: z.string() })) })),
});

const animation = object({
  name,
  channels: list(object({ sampler: index, target: channelTarget })),
  samplers: list(
    object({ input: index, output: index, interpolation: preset(z.enum(["LINEAR", "STEP", "CUBICSPLINE"]), "LINEAR") }),
  ),
});

export const versionSchema = object({
  asset: object({ version: z.string().check(z.regex(/^2(\.|$)/, "Only glTF 2 is read. Export the model again.")) }),
  extensionsUsed: list(z.string()),
  extensionsRequired: list(z.string()),
});

export const gltfSchema = object({
  asset: object({ generator: optional(z.unknown()) }),
  scene: link,
  scenes: list(object({ nodes: list(index) })),
  nodes: list(node),
  meshes: list(object({ name: z.catch(name, undefined), primitives: list(primitive), weights })),
  skins: list(object({ joints: z.array(index).check(z.minLength(1)), inverseBindMatrices: link })),
  cameras: list(camera),
  animations: list(animation),
  accessors: list(accessor),
  bufferViews: list(bufferView),
  buffers: list(object({ uri: name })),
  materials: list(materialSchema),
  textures: list(
    object({
      source: link,
      sampler: link,
      extensions: optional(
        object({
          EXT_texture_webp: optional(object({ source: index })),
          KHR_texture_basisu: optional(object({ source: index })),
        }),
      ),
    }),
  ),
  samplers: list(object({ magFilter: link, wrapS: link, wrapT: link })),
  images: list(object({ uri: name, bufferView: link })),
  extensions: optional(
    object({
      KHR_lights_punctual: optional(object({ lights: list(light) })),
      KHR_materials_variants: optional(object({ variants: list(object({ name })) })),
    }),
  ),
});

export const SUPPORTED_EXTENSIONS = new Set([
  ...Object.keys(materialExtensions.shape),
  "EXT_mesh_gpu_instancing",
  "EXT_meshopt_compression",
  "EXT_texture_webp",
  "KHR_animation_pointer",
  "KHR_draco_mesh_compression",
  "KHR_lights_punctual",
  "KHR_materials_variants",
  "KHR_mesh_quantization",
  "KHR_meshopt_compression",
  "KHR_node_visibility",
  "KHR_texture_basisu",
  "KHR_texture_transform",
]);

export type GltfJson = z.output<typeof gltfSchema>;
export type GltfAccessor = z.output<typeof accessor>;
export type GltfPrimitive = z.output<typeof primitive>;
export type GltfCamera = z.output<typeof camera>;
export type GltfLight = z.output<typeof light>;
export type GltfAnimation = z.output<typeof animation>;
