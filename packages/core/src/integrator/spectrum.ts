/** Each path has one wavelength, but carries all colours until it first goes through a surface that disperses. */
import { type Bool, type Float, int, type Vec3, vec3 } from "@rayfarm/jit";
import { sampleWavelength } from "../bsdf/dispersion.js";
import { Sampler } from "../sampler/sampler.js";
import { type Path, pathState } from "./state.js";
import { Vertex } from "./vertex.js";

const Spectrum = pathState({ isMonochromatic: "bool" }, () => ({ isMonochromatic: false }));

/** Any number that is no other use's key. */
const WAVELENGTH_KEY = 0x5bec7a1;

export interface PathSpectrum {
  wavelength: Float;
  /** The factor on light that the vertex scatters. */
  filter(transmitted: Bool): Vec3;
  /** Notes which way the path goes on. */
  follow(transmitted: Bool): void;
}

/** At a vertex whose shader `disperses`. */
export function spectrumAt(path: Path): PathSpectrum {
  const { seed, sample } = path.read(Vertex);
  const { wavelength, color } = sampleWavelength(new Sampler(seed, sample).numberFor(int(WAVELENGTH_KEY)));
  const { isMonochromatic } = path.read(Spectrum);
  return {
    wavelength,
    filter: (transmitted) => color.where(transmitted.and(isMonochromatic.not()), vec3(1)),
    follow: (transmitted) => path.write(Spectrum, { isMonochromatic: isMonochromatic.or(transmitted) }),
  };
}
