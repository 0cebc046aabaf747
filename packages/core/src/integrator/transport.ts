/** What a path carries from vertex to vertex. */
import type { Vec3 } from "@rayfarm/jit";
import { pathState, vertexState } from "./state.js";

export const Transport = pathState(
  {
    /** The product of f · |cos θ| / pdf over the vertices so far. */
    throughput: "vec3",
    /** Of the last BSDF sample, per solid angle; not above 0 after a delta lobe or from the camera. */
    bsdfPdf: "float",
  },
  () => ({ throughput: 1, bsdfPdf: 0 }),
);

/** A vertex's BSDF sample, in the world's space, and its random number for Russian roulette. */
export const Scattered = vertexState({
  direction: "vec3",
  weight: "vec3",
  pdf: "float",
  transmitted: "bool",
  /** A bit of `RayKind`. */
  kind: "int",
  /** Whether the BSDF wanted light from behind the surface too. */
  transmits: "bool",
  /** Whether the path goes straight through a transparent surface instead. */
  isTransparent: "bool",
  roulette: "float",
});

/** The last vertex as its light samples saw it, for the density with which they found a light that the path hits. */
export const LastReceiver = pathState({ position: "vec3", transmits: "bool", normal: "vec3" });

/** No NaN or infinity reaches a pixel, even summed over a million samples. */
export const finite = (light: Vec3): Vec3 => light.map((channel) => channel.clamp(0, 1e30));

/** A path goes on for sure while its throughput is above this; below, with the chance that brings it back up to this. */
export const ROULETTE_BELOW = 1 / 8;
