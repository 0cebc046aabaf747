/** Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence". */
import { exp, type Float, float, sinCosTurns, type Vec3, vec3 } from "@rayfarm/jit";
import { amplitudes, Complex } from "./conductor.js";
import { TINY } from "./lobe.js";

export interface ThinFilm {
  /** In nanometres. */
  thickness: Float;
  /** Over that of the medium that the ray is in. */
  ior: Float;
}

/**
 * The paper's Gaussian fits to CIE X (two), Y and Z over wave numbers: each one's height, its middle per micrometre,
 * its variance per square micrometre, and what a unit of its component is in Rec. 709.
 */
const GAUSSIANS = [
  { height: 5.4856, middle: 1.681, variance: 4.3278e-3, rgb: [3.2404542, -0.969266, 0.0556434] },
  { height: 0.9747, middle: 2.2399, variance: 4.5282e-3, rgb: [3.2404542, -0.969266, 0.0556434] },
  { height: 4.4201, middle: 1.7953, variance: 9.3046e-3, rgb: [-1.5371385, 1.8760108, -0.2040259] },
  { height: 5.2481, middle: 2.2084, variance: 6.6121e-3, rgb: [-0.4985314, 0.041556, 1.0572252] },
];

const AREAS = [0, 1, 2].map((channel) => {
  const areas = GAUSSIANS.map(({ height, variance, rgb }) => height * Math.sqrt(variance) * rgb[channel]);
  const total = areas.reduce((sum, area) => sum + area);
  return areas.map((area) => area / total);
});

/** The Fourier transform of each channel's sensitivity, at a path difference in micrometres. */
function sensitivity(difference: Float): Complex[] {
  const waves = GAUSSIANS.map(({ middle, variance }) => {
    const { sin, cos } = sinCosTurns(difference.mul(middle));
    return new Complex(cos, sin).scale(
      exp(
        difference
          .mul(2 * Math.PI)
          .square()
          .mul(-variance)
          .max(-40),
      ),
    );
  });
  return AREAS.map((areas) => waves.map((wave, i) => wave.scale(float(areas[i]))).reduce((sum, wave) => sum.add(wave)));
}

/** The reflectance of a base under the film, by Airy's sum to the third order. */
export function filmReflectance(cos: Float, { thickness, ior }: ThinFilm, base: Vec3, extinction = vec3(0)): Vec3 {
  // A film fades out over its last nanometre.
  const present = thickness.clamp(0, 1);
  const film = float(1).mix(ior, present.square().mul(float(3).sub(present.mul(2))));
  const sinSquared = cos.square().oneMinus();
  const difference = film.square().sub(sinSquared).max(0).sqrt().mul(thickness.clamp(0, 1e6)).mul(2e-3);
  const orders = [1, 2, 3].map((order) => sensitivity(difference.mul(order)));
  const top = amplitudes(float(1), new Complex(film), sinSquared);
  const isGrey = base.x === base.y && base.x === base.z && extinction.x.constant === 0;
  const shared = isGrey ? amplitudes(film, new Complex(base.x), sinSquared) : undefined;

  const channel = (index: number): Float => {
    const bottom =
      shared ?? amplitudes(film, new Complex(base.components[index], extinction.components[index]), sinSquared);
    const [s, p] = [0, 1].map((side) => {
      const [upper, lower] = [top[side].normSquared(), bottom[side].normSquared()];
      const through = upper.oneMinus();
      const beneath = through.square().mul(lower).div(upper.mul(lower).oneMinus().max(TINY));
      const roundTrip = bottom[side].scale(top[side].re.neg());
      let [power, waves] = [roundTrip, float(0)];
      for (const order of orders) {
        waves = waves.add(power.mul(order[index]).re);
        power = power.mul(roundTrip);
      }
      return upper.add(beneath).add(beneath.sub(through).mul(waves).mul(2));
    });
    return s.add(p).mul(0.5).clamp(0, 1);
  };
  return vec3(channel(0), channel(1), channel(2));
}
