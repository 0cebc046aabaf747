import { type Float, polynomial, type Vec3, vec3 } from "@rayfarm/jit";

/**
 * The index of refraction at a wavelength in nanometres, by Cauchy's equation as KHR_materials_dispersion has it. `ior`
 * is that at 587.6 nm, and `dispersion` is 20 over the Abbe number.
 */
export function dispersedIor(ior: Float, dispersion: Float, wavelength: Float): Float {
  const spread = wavelength
    .square()
    .reciprocal()
    .mul(523_655)
    .sub(1.5168)
    .mul(dispersion.mul(1 / 20));
  return ior.add(ior.sub(1).mul(spread.clamp(-1, 4)));
}

/**
 * A wavelength for a uniform number, and its colour over its density. The colours are three overlapping ramps, which
 * centre on the dominant wavelengths of the Rec. 709 primaries: 611, 549 and 464 nm. They average to white, and their
 * channels always sum to 3, so one wavelength adds noise in hue alone.
 */
export function sampleWavelength(u: Float): { wavelength: Float; color: Vec3 } {
  const t = u.sub(0.5);
  const [red, blue] = [t.mul(-9).clamp(0, 3), t.mul(9).clamp(0, 3)];
  return { wavelength: polynomial(t, [549, -230, -112]), color: vec3(red, red.add(blue).neg().add(3), blue) };
}
