// PNG, JPEG, WebP, GIF and TIFF, through sharp.
import sharp, { type Sharp } from "sharp";
import type { Raster, RasterReader } from "./raster.js";

sharp.cache(false);

export const readWithLibvips: RasterReader = async (bytes) => {
  const open = (ignoreIcc: boolean): Sharp => sharp(bytes, { ignoreIcc, limitInputPixels: false, failOn: "error" });
  const { width, height, hasAlpha, icc, depth: format, space } = await open(true).metadata();
  const depth = format === "float" || format === "double" ? 32 : format === "ushort" ? 16 : 8;
  const decode = async (image: Sharp): Promise<Raster> => {
    const { data, info } = await image
      .raw({ depth: depth === 32 ? "float" : depth === 16 ? "ushort" : "uchar" })
      .toBuffer({ resolveWithObject: true });
    const Type = depth === 32 ? Float32Array : depth === 16 ? Uint16Array : Uint8Array;
    if (info.channels !== 3 && info.channels !== 4) throw new Error(`it has ${info.channels} channels`);
    return {
      channels: info.channels,
      pixels: new Type(data.buffer as ArrayBuffer, data.byteOffset, data.length / Type.BYTES_PER_ELEMENT),
    };
  };
  const target = depth === 16 ? "rgb16" : space === "scrgb" ? "scrgb" : "srgb";
  return {
    width,
    height,
    hasAlpha,
    depth,
    decode: () => decode((depth === 32 ? open(true).pipelineColourspace(space) : open(true)).toColourspace(target)),
    decodeToSrgb:
      icc && depth < 32 ? () => decode(open(false).toColourspace(target).withIccProfile("srgb")) : undefined,
  };
};
