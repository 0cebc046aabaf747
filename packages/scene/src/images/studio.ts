import type { Color, EnvironmentImage } from "../frame.js";
import { clamp, cos, lookAlong, column, sin } from "../math/index.js";

const [WIDTH, HEIGHT] = [256, 128];

/** The camera stands toward +z. A size is the tangent of half the angle that the box spans. */
const SOFTBOXES: { toward: [number, number, number]; width: number; height: number; radiance: Color }[] = [
  { toward: [-0.62, 0.72, 0.32], width: 0.36, height: 0.3, radiance: [7.2, 7, 6.7] }, // key
  { toward: [0.85, 0.25, 0.5], width: 0.4, height: 0.5, radiance: [0.5, 0.54, 0.6] }, // fill
  { toward: [0.62, 0.55, -0.6], width: 0.36, height: 0.16, radiance: [4.8, 5, 5.3] }, // rim
];

function smoothstep(from: number, to: number, x: number): number {
  const t = clamp((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

/**
 * A grey room with three soft lights, all out of sight of a camera that looks level or down at its middle. A mirror would
 * show only that grey, and vanish. So, as a photographer would, it gets a dark card to its left and a pale one to its right.
 */
export function makeStudio(hasCards = false): EnvironmentImage {
  const boxes = SOFTBOXES.map((box) => {
    const basis = lookAlong([0, 0, 0], box.toward, [0, 1, 0]);
    return { ...box, right: column(basis, 0), up: column(basis, 1), back: column(basis, 2) };
  });
  const longitudes = Array.from({ length: WIDTH }, (_, x) => ((x + 0.5) / WIDTH - 0.5) * 2 * Math.PI);
  const [cosines, sines] = [longitudes.map(cos), longitudes.map(sin)];
  const pixels = new Float32Array(WIDTH * HEIGHT * 3);
  for (let row = 0, out = 0; row < HEIGHT; row++) {
    const fromTop = ((row + 0.5) / HEIGHT) * Math.PI;
    const [y, ring] = [cos(fromTop), sin(fromTop)];
    pixels.fill(0.16 + 0.24 * smoothstep(-0.9, 0.35, y), out, out + WIDTH * 3);
    for (let i = 0; i < WIDTH; i++, out += 3) {
      const x = ring * cosines[i];
      const z = ring * sines[i];
      if (hasCards) {
        // Straight down is the backdrop of a view from above.
        const cards = smoothstep(-0.8, -0.55, sines[i]) * smoothstep(-0.9, -0.75, y);
        const gain = 0.3 + 1.7 * smoothstep(-0.75, -0.05, x) + 0.6 * smoothstep(0.3, 0.8, x);
        pixels.fill(pixels[out] * (1 + cards * (gain - 1)), out, out + 3);
      }
      for (const { right, up, back, width, height, radiance } of boxes) {
        const depth = -(x * back[0] + y * back[1] + z * back[2]);
        if (depth < 0.7) continue;
        const across = Math.abs(x * right[0] + y * right[1] + z * right[2]) / (depth * width);
        const along = Math.abs(x * up[0] + y * up[1] + z * up[2]) / (depth * height);
        const coverage = smoothstep(1.2, 0.8, across) * smoothstep(1.2, 0.8, along);
        for (let channel = 0; channel < 3; channel++) pixels[out + channel] += coverage * radiance[channel];
      }
    }
  }
  return { width: WIDTH, height: HEIGHT, pixels };
}
