// JPEG and WebP, through sharp. Its encoders take the whole picture at once.
import sharp from "sharp";
import { createDeveloper, type DisplayTransform } from "./develop.js";
import { bandsOf, regionOf, type Picture } from "./picture.js";

export interface LossyFormat {
  type: "jpeg" | "webp";
  /** 1 to 100, and by default 90. At 100, WebP is lossless. */
  quality?: number;
}

export async function encodeLossy(
  picture: Picture,
  display: DisplayTransform,
  { type, quality = 90 }: LossyFormat,
): Promise<Buffer> {
  const region = regionOf(picture);
  const { width, height } = region;
  const { transparent } = picture.settings;
  // JPEG has no alpha.
  const background = display.background ?? (transparent && type === "jpeg" ? "#ffffff" : undefined);
  const alpha = transparent && background === undefined;
  const channels = alpha ? 4 : 3;
  const develop = createDeveloper({ ...display, background }, { depth: 8, alpha });
  const codes = new Uint8Array(width * height * channels);
  for await (const band of bandsOf(picture)) codes.set(develop(band), (band.rect.y - region.y) * width * channels);

  const image = sharp(codes, { raw: { width, height, channels }, limitInputPixels: false });
  // Halved chroma would smear a coloured edge into a plain background. Lossy WebP has no other kind.
  if (type === "jpeg") return image.jpeg({ quality, chromaSubsampling: "4:4:4" }).toBuffer();
  return image.webp({ quality, lossless: quality === 100, smartSubsample: true }).toBuffer();
}
