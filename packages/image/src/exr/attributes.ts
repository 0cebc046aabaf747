/** The attributes of an EXR's header: https://openexr.com/en/latest/StandardAttributes.html */
import { channelGroupsOf, matteIdOf } from "@rayfarm/core/tile";
import type { ContentMetadata } from "../metadata.js";
import type { PictureShape } from "../picture.js";

/** Red, green, blue and white of Rec. 709, as x and y. */
const CHROMATICITIES = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];

export const text = (value: string): Buffer => Buffer.from(`${value}\0`);

// Little-endian, like every machine that runs WebAssembly.
export const int32s = (...values: number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);
export const floats = (...values: number[]): Buffer => Buffer.from(Float32Array.from(values).buffer);

export function attribute(name: string, type: string, value: Buffer): Buffer {
  return Buffer.concat([text(name), text(type), int32s(value.length), value]);
}

const stringAttribute = (name: string, value: string): Buffer => attribute(name, "string", Buffer.from(value));

/** Rates such as 23.976 are NTSC's, which are whole numbers over 1.001. */
function rationalOf(fps: number): [numerator: number, denominator: number] {
  if (Number.isInteger(fps)) return [fps, 1];
  const whole = Math.round(fps * 1.001);
  return whole >= 24 && Math.abs(fps - whole / 1.001) < 1e-3 ? [whole * 1000, 1001] : [Math.round(fps * 1e6), 1e6];
}

const hexIdOf = (name: string): string => matteIdOf(name).toString(16).padStart(8, "0");

/** In UTF-8, as Cycles writes it. */
const manifestOf = (names: readonly string[]): string =>
  `{${names.map((name) => `${JSON.stringify(name)}:"${hexIdOf(name)}"`).join(",")}}`;

function matteAttributes(settings: PictureShape["settings"], names: ContentMetadata["names"]): Buffer[] {
  return channelGroupsOf(settings).flatMap(({ matte }) => {
    if (matte === undefined) return [];
    const values = {
      conversion: "uint32_to_float32",
      hash: "MurmurHash3_32",
      ...(names && { manifest: manifestOf(names[matte.kind]) }),
      name: matte.layer,
    };
    const key = hexIdOf(matte.layer).slice(0, 7);
    return Object.entries(values).map(([name, value]) => stringAttribute(`cryptomatte/${key}/${name}`, value));
  });
}

/** Those that the format does not demand. */
export function optionalAttributes({ settings, metadata }: PictureShape): Buffer[] {
  if (metadata === undefined) return [];
  const { projection, worldToCamera, worldToNdc, names } = metadata.content;
  return [
    attribute("chromaticities", "chromaticities", floats(...CHROMATICITIES)),
    attribute("frame", "int", int32s(metadata.frame)),
    attribute("framesPerSecond", "rational", int32s(...rationalOf(metadata.fps))),
    stringAttribute("cameraProjection", projection),
    attribute("worldToCamera", "m44f", floats(...worldToCamera)),
    worldToNdc && attribute("worldToNDC", "m44f", floats(...worldToNdc)),
    ...matteAttributes(settings, names),
  ].filter((each) => each !== undefined);
}
