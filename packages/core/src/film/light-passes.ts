/** Passes that split the picture's light. Each set of them sums to the picture as it was traced. */
import { type Vec3, vec3 } from "@rayfarm/jit";
import { pathState } from "../integrator/state.js";
import type { Component, Film, LightLayer, Pass } from "./pass.js";
import type { Pixel } from "./pixel.js";
import { Radiance } from "./radiance.js";

export function lightLayer(shareOf: LightLayer["shareOf"]): LightLayer {
  return { state: pathState({ light: "vec3" }, () => ({ light: 0 })), shareOf };
}

export const meanOfLayer = (pixel: Pixel, { state }: LightLayer): Vec3 => pixel.mean(pixel.sum(state).light);

/** `holdsSky` adds what is seen behind a shadow catcher, which is known only once all samples are summed. */
export function layerPass(layer: LightLayer, holdsSky: (film: Film) => boolean = () => false): Pass {
  return {
    layers: [layer],
    resolve(pixel, film) {
      const caught = holdsSky(film) ? film.color.sums(pixel).radiance.sub(pixel.sum(Radiance).radiance) : vec3(0);
      return meanOfLayer(pixel, layer).add(pixel.mean(caught)).components;
    },
  };
}

export function componentPass(...components: Component[]): Pass {
  const layer = lightLayer((origin) => components.map((each) => origin.shareOf(each)).reduce((a, b) => a.add(b)));
  return { ...layerPass(layer, () => components.includes("environment")), readsLobes: true };
}

const groupPasses: Pass[] = [];

export function lightGroupPass(number: number): Pass {
  return (groupPasses[number] ??= layerPass(
    lightLayer((origin) => origin.shareOfGroup(number)),
    ({ features }) => features.skyGroup === number,
  ));
}
