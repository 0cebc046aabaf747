// OpenEXR. On PIZ with both half and float channels, parse-exr loops for ever and hdrify fails. Nor are they faster: a 2K
// map in PIZ takes 0.40 s of CPU here, 0.48 s with hdrify and 0.8 s with parse-exr.
import { SceneError } from "../../error.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { quote } from "../../text/text.js";
import { luminanceWeights } from "../primaries.js";
import type { Raster, RasterReader } from "../raster.js";
import { readB44 } from "./b44.js";
import { makeChunk, slicer, type Chunk, type Decompressor, type Plane } from "./chunk.js";
import { readDwa } from "./dwa.js";
import { HALVES } from "./half.js";
import { bytesOf, readParts, type Channel, type Part } from "./header.js";
import { readPiz } from "./piz.js";
import { readPxr24, readRle, readUncompressed, readZip } from "./zip.js";

/** By their numbers in a file, each with the scan lines in a chunk. */
const CODECS: [Decompressor, number][] = [
  [readUncompressed, 1],
  [readRle, 1],
  [readZip, 1],
  [readZip, 16],
  [readPiz, 32],
  [readPxr24, 16],
  [readB44, 32],
  [readB44, 32],
  [readDwa, 32],
  [readDwa, 256],
];

/** Reads the finest level of the first part that has colours. */
export const readExr: RasterReader = (bytes, label) => {
  const parts = readParts(bytes);
  if (parts.length === 0) throw new SceneError(`${label} has deep pixels. Save a flat EXR.`);
  const { part, color, alpha, isChroma } = chooseChannels(parts, label);
  if (!CODECS[part.compression]) {
    throw new SceneError(`${label} uses HTJ2K or a newer compression. Save it with ZIP, PIZ or DWA.`);
  }
  const { width, height } = part.dataWindow;
  const pixelBytes = part.channels.reduce((sum, { type }) => sum + bytesOf(type), 0);
  checkLimit(label, part.channels.length, "channels", LIMITS.imageChannels);
  return {
    width,
    height,
    hasAlpha: alpha !== undefined,
    depth: 32,
    chromaticities: part.chromaticities,
    isCubeMap: part.isCubeMap,
    async decode() {
      checkLimit(label, width * height * pixelBytes, "bytes of pixels", LIMITS.decodedBytes);
      const sources = (alpha ? [...color, alpha] : color).map((channel) => part.channels.indexOf(channel));
      const raster: Raster<Float32Array> = {
        channels: alpha ? 4 : 3,
        pixels: new Float32Array(width * height * sources.length),
      };
      for (const chunk of readChunks(bytes, part)) {
        sources.forEach((source, target) => place(chunk.planes[source], chunk, part, raster, target));
      }
      if (isChroma) chromaToRgb(raster, luminanceWeights(part.chromaticities));
      return raster;
    },
  };
};

/** Sets of channels that make a colour, best first. */
const COLOR_NAMES = ["r g b", "red green blue", "ry y by", "x y z", "y y y"].map((names) => names.split(" "));

/** Prefers channels outside any layer, then a layer with a renderer's name for the whole picture. */
function chooseChannels(
  parts: Part[],
  label: string,
): { part: Part; color: Channel[]; alpha?: Channel; isChroma: boolean } {
  const rank = (layer: string): number =>
    layer === "" ? 0 : /(^|\.)(combined|rgba?|beauty|image)\.$/.test(layer) ? 1 : 2;
  const layers = parts
    .flatMap((part) => {
      const byName = new Map(part.channels.map((channel) => [channel.name.toLowerCase(), channel]));
      const names = new Set([...byName.keys()].map((name) => name.slice(0, name.lastIndexOf(".") + 1)));
      return [...names].map((name) => ({ part, name, find: (suffix: string) => byName.get(name + suffix) }));
    })
    .sort((a, b) => rank(a.name) - rank(b.name));
  const choices = layers.flatMap(({ part, find }) => {
    const names = COLOR_NAMES.find((set) => set.every(find));
    if (!names) return [];
    const color = names.map((suffix) => find(suffix) as Channel);
    return { part, color, alpha: find("a") ?? find("alpha"), isChroma: names[0] === "ry", isVector: names[0] === "x" };
  });
  // X, Y and Z are most often a vector, such as a normal.
  const choice = choices.find(({ isVector }) => !isVector) ?? choices.at(0);
  if (choice) return choice;
  const [part] = parts;
  const [only] = part.channels;
  if (part.channels.length === 1) return { part, color: [only, only, only], isChroma: false };
  const names = part.channels.map(({ name }) => name);
  throw new SceneError(`${label} has neither R, G and B channels nor Y, but ${quote(names)}.`);
}

function* readChunks(bytes: Buffer, part: Part): Generator<Chunk> {
  const { dataWindow, tile, number } = part;
  const [decompress, lines] = CODECS[part.compression];
  const size = tile ?? { width: dataWindow.width, height: lines };
  let [entry, end] = [part.table, part.table + 8 * Math.ceil(dataWindow.height / lines)];
  for (let top = 0; top < dataWindow.height; top += size.height) {
    for (let left = 0; left < dataWindow.width; left += size.width, entry += 8) {
      const window = {
        x: dataWindow.x + left,
        y: dataWindow.y + top,
        width: Math.min(size.width, dataWindow.width - left),
        height: Math.min(size.height, dataWindow.height - top),
      };
      // A writer that never came back to its table leaves zeros there.
      const next = slicer(bytes, Number(slicer(bytes, entry)(8).readBigUInt64LE()) || end);
      const address = tile ? [left / size.width, top / size.height, 0, 0] : [window.y];
      for (const expected of number === undefined ? address : [number, ...address]) {
        if (next(4).readInt32LE() !== expected) throw new Error("its pixels are not where its table says");
      }
      const data = next(next(4).readInt32LE());
      end = data.byteOffset - bytes.byteOffset + data.length;
      const chunk = makeChunk(window, part.channels);
      // What compression would not shrink is stored as it is.
      (data.length >= chunk.byteLength ? readUncompressed : decompress)(data, chunk);
      yield chunk;
    }
  }
}

/** Copies a plane into one channel of the picture. A subsampled value covers all the pixels up to the next. */
function place(plane: Plane, chunk: Chunk, { dataWindow }: Part, raster: Raster<Float32Array>, target: number): void {
  const { channels, pixels } = raster;
  const { type, xSampling, ySampling } = plane.channel;
  const { words, bytes } = plane;
  const wide = type === "half" ? undefined : new (type === "uint" ? Uint32Array : Float32Array)(bytes.buffer);
  const top = Math.ceil(chunk.y / ySampling) * ySampling - dataWindow.y;
  const bottom = Math.min(top + plane.height * ySampling, dataWindow.height);
  for (let y = top; y < bottom; y++) {
    const row = Math.floor((y - top) / ySampling) * plane.width;
    let out = (y * dataWindow.width + chunk.x - dataWindow.x) * channels + target;
    for (let x = 0; x < chunk.width; x++, out += channels) {
      const at = row + (xSampling === 1 ? x : Math.floor(x / xSampling));
      pixels[out] = wide ? wide[at] : HALVES[words[at]];
    }
  }
}

/** From (R - Y) / Y, Y and (B - Y) / Y, in place. */
function chromaToRgb({ channels, pixels }: Raster<Float32Array>, [r, g, b]: readonly number[]): void {
  for (let i = 0; i < pixels.length; i += channels) {
    const luminance = pixels[i + 1];
    pixels[i] = (pixels[i] + 1) * luminance;
    pixels[i + 2] = (pixels[i + 2] + 1) * luminance;
    pixels[i + 1] = (luminance - r * pixels[i] - b * pixels[i + 2]) / g;
  }
}
