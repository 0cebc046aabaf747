import { struct, type StructView } from "@rayfarm/jit";
import { GLOBALS_ADDRESS } from "./runtime/heap.js";

/** What the kernel needs to know of a frame, apart from what decides its code. */
export const Globals = struct({
  /** For camera rays and those that follow: 0, then the roots. */
  roots: "ints",
  rootCount: "int",
  stackSize: "int",
  /** The instance that stands for the world's own space. */
  world: "int",
  parts: "int",
  /** From a `Part` to its `Labels`. */
  toLabels: "int",
  /** The tracer's, in the scene's own space. */
  origin: "vec3",

  width: "int",
  height: "int",
  samples: "int",
  seed: "int",
  noise: "float",
  sobol: "int",
  /** The base 2 logarithm of the samples in the Sobol table. */
  sobolBits: "int",

  maxBounces: "int",
  glassBounces: "int",
  maxDiffuseBounces: "int",
  maxGlossyBounces: "int",
  maxTransmissionBounces: "int",
  maxVolumeBounces: "int",
  maxTransparentBounces: "int",
  /** The most vertices that those limits allow together. */
  maxDepth: "int",
  clampDirect: "float",
  clampIndirect: "float",
  filterGlossy: "float",

  /** The address of its record. */
  camera: "int",
  /** For motion vectors: those of the camera in mid-shutter, before and after; and 1 over the frames between them. */
  cameraNow: "int",
  cameraBefore: "int",
  cameraAfter: "int",
  motionScale: "float",
  /** The `Solid`s that it is in, from the innermost. */
  cameraSolid0: "int",
  cameraSolid1: "int",
  cameraSolid2: "int",
  cameraSolid3: "int",
  /** The same for its `Medium` records. */
  cameraMedium0: "int",
  cameraMedium1: "int",
  cameraMedium2: "int",
  cameraMedium3: "int",

  /** The address of the first `Medium`, how many there are, and the fog's address and box. */
  media: "int",
  mediumCount: "int",
  fog: "int",
  fogLow: "vec3",
  fogHigh: "vec3",

  lightTree: "int",
  lamps: "int",
  distantLights: "int",
  distantLightsEnd: "int",
  crossableLights: "int",
  crossableLightsEnd: "int",
  /** The addresses of two `SkyRecord`s: for scattered rays, and for the camera's. */
  sky: "int",
  backdrop: "int",

  /** The guiding field of each stage of samples. 0 is none. */
  field0: "int",
  field1: "int",
  field2: "int",
  field3: "int",
  field4: "int",
  field5: "int",

  workspaces: "int",
  workspaceSize: "int",
});

export const globals = (): StructView<typeof Globals.fields> => Globals.at(GLOBALS_ADDRESS);
