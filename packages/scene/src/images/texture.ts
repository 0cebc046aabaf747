import { derivedFrom } from "../content-hash.js";
import { asSceneError, SceneError } from "../error.js";
import type { Image } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { refuseLfsPointer } from "../text/text.js";
import { matrixToRec709, transformColors } from "./primaries.js";
import { LARGEST_HALF, type ImageFile, type Raster, type RasterReader } from "./raster.js";

/** An image whose values are those in the file: right for data such as normals, and for glTF, which ignores profiles. */
export interface TextureImage extends Image, Pick<ImageFile, "isCubeMap"> {
  hasAlpha: boolean;
  /** Set if the file declares other colours: the image in sRGB, or in linear Rec. 709 if it holds floats. */
  colorManaged?: Image;
}

/** By a file's first bytes, in hexadecimal. sharp reads more, but formats such as SVG can name other files. */
const READERS: [RegExp, () => Promise<RasterReader>][] = [
  [
    /^(89504e47|ffd8ff|52494646.{8}57454250|47494638|49492[ab]00|4d4d002[ab])/,
    async () => (await import("./libvips.js")).readWithLibvips,
  ],
  [/^762f3101/, async () => (await import("./exr/exr.js")).readExr],
  [/^ab4b5458203230bb/, async () => (await import("./ktx2.js")).readKtx2],
  [/^233f/, async () => (await import("./hdr.js")).readHdr],
  [/^424d.{26}000000/, async () => (await import("./bmp.js")).readBmp],
  // TGA has no signature, so this is a header that makes sense: its palette, its type, and its bits for each pixel.
  [/^..(0[01]0[23ab]|010[19]).{26}(08|0f|10|18|20)[0-3]/, async () => (await import("./tga.js")).readTga],
];

/** Reads an image's header now, and its pixels on demand. */
export async function openImage(data: Uint8Array, label: string): Promise<TextureImage> {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  const reader = READERS.find(([signature]) => signature.test(bytes.toString("hex", 0, 18)))?.[1];
  if (!reader) {
    refuseLfsPointer(bytes, label);
    throw new SceneError(
      `${label} is not a PNG, JPEG, WebP, GIF, TIFF, TGA, BMP, KTX2, OpenEXR or Radiance image. Convert it to one of those.`,
    );
  }
  const refuse = (error: unknown): never => {
    throw asSceneError(`${label} is damaged or cut short`, error);
  };
  const read = await reader();
  const file = await (async () => read(bytes, label))().catch(refuse);
  const { width, height, depth, hasAlpha, isCubeMap, decodeToSrgb } = file;
  if (width < 1 || height < 1) refuse("it has no pixels");
  checkLimit(label, width * height, "pixels", LIMITS.texturePixels);

  const imageOf = (decode: Image["decode"], colors: "stored" | "managed"): Image => ({
    width,
    height,
    depth,
    hasAlpha,
    decode: derivedFrom(() => decode().catch(refuse), bytes, colors),
  });
  const stored = async (): Promise<Raster> => makeFinite(await file.decode());
  const matrix = matrixToRec709(file.chromaticities);
  const managed = matrix ? async () => makeFinite(transformColors(await stored(), matrix)) : decodeToSrgb;
  return { ...imageOf(stored, "stored"), hasAlpha, isCubeMap, colorManaged: managed && imageOf(managed, "managed") };
}

/** Works in place. */
function makeFinite(raster: Raster): Raster {
  const { pixels } = raster;
  if (!(pixels instanceof Float32Array)) return raster;
  for (let i = 0; i < pixels.length; i++) {
    const value = pixels[i];
    if (Math.abs(value) <= LIMITS.magnitude) continue;
    // A sun too bright for a half float is saved as infinity.
    pixels[i] = value === Infinity ? LARGEST_HALF : value > 0 ? LIMITS.magnitude : 0;
  }
  return raster;
}

export async function decodesAsImage(bytes: Uint8Array): Promise<boolean> {
  try {
    await (await openImage(bytes, "")).decode();
    return true;
  } catch {
    return false;
  }
}
