// Radiance pictures: Greg Ward, "Real Pixels", Graphics Gems II.
import { SceneError } from "../error.js";
import type { EnvironmentImage } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { exp2 } from "../math/index.js";

export function readHdr(bytes: Buffer, label: string): EnvironmentImage {
  const head = bytes.toString("latin1", 0, 16_384);
  const resolution = /\n\r?\n([-+])Y +(\d+) +([-+])X +(\d+) *\r?\n/.exec(head);
  const [height, width] = [Number(resolution?.[2]), Number(resolution?.[4])];
  if (!resolution || width * height === 0) {
    throw new SceneError(`${label} has no size line, such as "-Y 512 +X 1024", after its header.`);
  }
  if (head.slice(0, resolution.index).includes("32-bit_rle_xyze")) {
    throw new SceneError(`${label} holds XYZ colours. Save it as RGB.`);
  }
  checkLimit(label, width * height, "pixels", LIMITS.environmentPixels);

  const scales = Float64Array.from({ length: 256 }, (_, exponent) => (exponent === 0 ? 0 : exp2(exponent - 136)));
  const pixels = new Float32Array(width * height * 3);
  const row = new Uint8Array(width * 4);
  const step = resolution[3] === "+" ? 3 : -3;
  let offset = resolution.index + resolution[0].length;
  for (let y = 0; y < height; y++) {
    const isPlanar = width >= 8 && bytes[offset] === 2 && bytes[offset + 1] === 2 && bytes[offset + 2] < 128;
    offset = isPlanar ? readPlanarRow(bytes, offset + 4, row) : readFlatRow(bytes, offset, row);
    if (offset > bytes.length) throw new SceneError(`${label} is damaged or cut short at row ${y + 1} of ${height}.`);
    let out = ((resolution[1] === "-" ? y : height - 1 - y) * width + (step > 0 ? 0 : width - 1)) * 3;
    for (let i = 0; i < row.length; i += 4, out += step) {
      const scale = scales[row[i + 3]];
      pixels[out] = row[i] * scale;
      pixels[out + 1] = row[i + 1] * scale;
      pixels[out + 2] = row[i + 2] * scale;
    }
  }
  return { width, height, pixels };
}

/** Each channel is run-length coded by itself. Returns the next row's offset, which is past the end on a fault. */
function readPlanarRow(bytes: Uint8Array, offset: number, row: Uint8Array): number {
  for (let channel = 0; channel < 4; channel++) {
    for (let out = channel; out < row.length;) {
      const code = bytes[offset++];
      const isRun = code > 128;
      const end = out + 4 * (isRun ? code - 128 : code);
      if (!(end > out && end <= row.length + channel)) return Infinity;
      if (isRun) for (const value = bytes[offset++]; out < end; out += 4) row[out] = value;
      else for (; out < end; out += 4) row[out] = bytes[offset++];
    }
  }
  return offset;
}

/** Whole pixels, among which (1, 1, 1, n) repeats the last one; several in a row are the digits of one count. */
function readFlatRow(bytes: Uint8Array, offset: number, row: Uint8Array): number {
  for (let out = 0, weight = 1; out < row.length; offset += 4) {
    if (offset + 4 > bytes.length) return Infinity;
    if (out > 0 && bytes[offset] === 1 && bytes[offset + 1] === 1 && bytes[offset + 2] === 1) {
      const end = out + 4 * bytes[offset + 3] * weight;
      if (!(end <= row.length)) return Infinity;
      for (; out < end; out++) row[out] = row[out - 4];
      weight *= 256;
    } else {
      for (let channel = 0; channel < 4; channel++) row[out++] = bytes[offset + channel];
      weight = 1;
    }
  }
  return offset;
}
