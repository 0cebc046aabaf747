// KTX 2 with Basis Universal's ETC1S or UASTC, as in KHR_texture_basisu. Only the largest level is read.
import { withKtx2, type Ktx2File } from "../basis-transcoder.js";
import { SceneError } from "../error.js";
import type { Raster, RasterReader } from "./raster.js";

const VK_FORMAT_OFFSET = 12;
/** The transcoder's name for plain pixels. */
const RGBA32 = 13;
/** Channel ids of the Khronos Data Format, for two-channel images whose green is stored as alpha. */
const [ETC1S_GGG, UASTC_RRRG] = [4, 5];

export const readKtx2: RasterReader = async (bytes, label) => {
  const refuse = (what: string): SceneError =>
    new SceneError(`${label} is a KTX2 file ${what}. Encode a 2D image as ETC1S or UASTC, or use PNG.`);
  if (bytes.readUInt32LE(VK_FORMAT_OFFSET) !== 0) throw refuse("that holds a GPU's own format");
  return withKtx2(bytes, (file) => {
    if (!file.isValid()) throw new Error("its header cannot be read");
    if (file.isHDR()) throw refuse("with a high dynamic range");
    if (file.getFaces() > 1 || file.getLayers() > 1) throw refuse("that holds several images");
    const hasAlpha = Boolean(file.getHasAlpha()) && !hasGreenInAlpha(file);
    const decode = (): Promise<Raster> => withKtx2(bytes, (opened) => transcode(opened, hasAlpha));
    return { width: file.getWidth(), height: file.getHeight(), hasAlpha, decode };
  });
};

const hasGreenInAlpha = (file: Ktx2File): boolean =>
  file.isETC1S() ? file.getDFDChannelID1() === ETC1S_GGG : file.getDFDChannelID0() === UASTC_RRRG;

function transcode(file: Ktx2File, hasAlpha: boolean): Raster {
  const rgba = new Uint8Array(4 * file.getWidth() * file.getHeight());
  if (!file.startTranscoding() || !file.transcodeImage(rgba, 0, 0, 0, RGBA32, 0, -1, -1)) {
    throw new Error("its pixels cannot be transcoded");
  }
  if (hasAlpha) return { channels: 4, pixels: rgba };
  const isRedGreen = hasGreenInAlpha(file);
  let to = 0;
  for (let from = 0; from < rgba.length; from += 4) {
    rgba[to++] = rgba[from];
    rgba[to++] = rgba[from + (isRedGreen ? 3 : 1)];
    rgba[to++] = isRedGreen ? 0 : rgba[from + 2];
  }
  return { channels: 3, pixels: rgba.subarray(0, to) };
}
