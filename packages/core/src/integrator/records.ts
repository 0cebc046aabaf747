/** The records that the stages of the path loop pass on to each other. */
import { type Int, struct, type StructView } from "@rayfarm/jit";
import { RAY_BYTES } from "../bvh/ray.js";
import { CELL_SIZE } from "../tile.js";

/** A batch is this many samples of each pixel of one cell. All its paths take each bounce together. */
export const BATCH_SAMPLES = 8;
export const BATCH_PATHS = CELL_SIZE * CELL_SIZE * BATCH_SAMPLES;

/** What one sample gives, and also the sum of a pixel's. The film adds these by rows. */
export const Tally = struct({
  radiance: "vec3",
  alpha: "float",
  albedo: "vec3",
  depth: "float",
  normal: "vec3",
  objectId: "float",
  /** What lies behind a shadow catcher, and 1 if the sample met one. */
  backdrop: "vec3",
  caught: "float",
  /** The light that reaches the catcher, and how bright it would be with nothing in the way. */
  received: "vec3",
  unblocked: "float",
});

/** A path's record is its ray, then this, then its `Tally`. */
const Path = struct({
  throughput: "vec3",
  /** Of the last scattering; 0 after a delta lobe or from the camera. */
  pdf: "float",
  /** The last scattering's `Receiver`. */
  position: "vec3",
  transmits: "int",
  normal: "vec3",
  spare: "int",
  /** Of the solid that the path is in. */
  absorption: "vec3",
  padding: "int",
});

/** A shadow ray's record is its ray and then this. If nothing blocks it, `light` is added at the address `target`. */
const Shadow = struct({ light: "vec3", target: "int" });

export const TALLY_OFFSET = RAY_BYTES + Path.size;

/** Whole cache lines. Shadow rays take as much, so that each lies at a fixed distance from its path. */
export const RECORD_BYTES = Math.ceil((TALLY_OFFSET + Tally.size) / 64) * 64;

export const pathAt = (address: Int): StructView<typeof Path.fields> => Path.at(address, RAY_BYTES);
export const tallyAt = (address: Int): StructView<typeof Tally.fields> => Tally.at(address, TALLY_OFFSET);
export const shadowAt = (address: Int): StructView<typeof Shadow.fields> => Shadow.at(address, RAY_BYTES);

/** Four paths at their hits. */
export const Vertex = struct({
  position: "vec3s",
  geometricNormal: "vec3s",
  normal: "vec3s",
  frontFace: "bools",
  uncertainty: "floats",
  bulge: "vec3s",
  direction: "vec3s",
  distance: "floats",
  part: "ints",
  instance: "ints",
  triangle: "ints",
  seed: "ints",
  sample: "ints",
  time: "floats",
  throughput: "vec3s",
  u0: "floats",
  v0: "floats",
  /** The scattered ray. */
  wi: "vec3s",
  weight: "vec3s",
  pdf: "floats",
  transmitted: "bools",
  roulette: "floats",
  u1: "floats",
  v1: "floats",
  tangent: "vec3s",
  bitangent: "vec3s",
  vertexColor: "vec3s",
  vertexAlpha: "floats",
});

/** A light sample for each of four vertices. Scattering turns its `weight` into the light that it would add. */
export const Candidate = struct({
  direction: "vec3s",
  distance: "floats",
  weight: "vec3s",
  pdf: "floats",
  transmitted: "bools",
  /** For choosing among a group's candidates. */
  random: "floats",
});
