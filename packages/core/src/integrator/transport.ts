/** What a path carries from vertex to vertex. */
import type { Vec3 } from "@rayfarm/jit";
import { pathState, vertexState } from "./state.js";

export const Transport = pathState(
  {
    /** The product of f · |cos θ| / pdf over the vertices so far. */
    throughput: "vec3",
    /** Of the last BSDF sample, per solid angle; 0 after a delta lobe or from the camera. */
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
  roulette: "float",
});

/** The last vertex as its light samples saw it, for the density with which they found a light that the path hits. */
export const LastReceiver = pathState({ position: "vec3", transmits: "bool", normal: "vec3" });

/** Of the solid that the path is in, per unit of length. */
export const Absorption = pathState({ absorption: "vec3" }, () => ({ absorption: 0 }));

/** No NaN or infinity reaches a pixel, even summed over a million samples. */
export const finite = (light: Vec3): Vec3 => light.map((channel) => channel.clamp(0, 1e30));
