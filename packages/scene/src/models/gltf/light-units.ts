// Blender's exporter offers three units for lights, and does not record which was chosen. Its default multiplies by
// 683 lm/W, and leaves emission and the environment as they are.
import type { GltfFile } from "./file.js";
import type { GltfLight } from "./schema.js";

const LUMENS_PER_WATT = 683;

/** Above these, Blender's own units are unlikely: a sun of 100 W/m², and a lamp of 5 kW. */
const BRIGHT = { directional: 100, point: 400, spot: 400 };

/** How many significant digits it takes to type the value, as near as a 32-bit float tells. */
function digitsOf(value: number): number {
  let digits = 1;
  while (digits < 7 && Math.abs(Number(value.toPrecision(digits)) - value) > 1.5e-7 * value) digits++;
  return digits;
}

/**
 * What the lights must be multiplied by to look as they did in Blender, or nothing if that is left open. Artists type
 * round powers, so the unit in which the values are shortest is the one that they were made in.
 */
export function blenderLightScale(file: GltfFile, lights: GltfLight[]): number | undefined {
  if (!file.isFromBlender) return 1;
  // Lights that fade in from nothing tell no unit, so it is taken to be the exporter's default.
  if (lights.length > 0 && lights.every(({ intensity }) => intensity === 0)) return 1 / LUMENS_PER_WATT;
  const savings = lights.map(({ type, intensity }) => {
    const watts = type === "directional" ? intensity : 4 * Math.PI * intensity;
    const [asWritten, divided] = [Math.min(digitsOf(watts), digitsOf(intensity)), digitsOf(watts / LUMENS_PER_WATT)];
    // Any float can be typed in six or seven digits.
    return Math.min(asWritten, divided) <= 4 ? asWritten - divided : 0;
  });
  const [forDividing, against] = [savings.some((saved) => saved >= 2), savings.some((saved) => saved <= -2)];
  if (forDividing !== against) return forDividing ? 1 / LUMENS_PER_WATT : 1;
  return lights.some(({ type, intensity }) => intensity > BRIGHT[type]) ? undefined : 1;
}
