// Tells a picture that shows nothing from one that does, by its display codes on a coarse grid.
import type { Tile } from "@rayfarm/core/tile";
import { createDeveloper, type DisplayTransform } from "./develop.js";
import { meterExposure } from "./meter.js";
import { BAND_ROWS, regionOf, type Picture } from "./picture.js";
import { intersect } from "./rects.js";
import { channelCountOf, stitch } from "./stitch.js";

export type Blankness = "empty" | "black";

/** The longer side of the grid. */
const BLANKNESS_SIDE = 128;

/** An empty picture covers less than this share of itself. */
const LEAST_COVER = 0.001;

/** In a black one, less than this share of what is covered passes `DARK_CODE`, which is 0.7% of white. */
const LEAST_LIT = 0.003;
const DARK_CODE = { srgb: 20, linear: 2 };

/** `rows` hold the RGBA codes of `pixels` pixels. Most pictures are seen to be lit within the first few. */
function judge(
  rows: Iterable<ArrayLike<number>>,
  pixels: number,
  transfer: DisplayTransform["transfer"],
): Blankness | undefined {
  let [covered, lit] = [0, 0];
  for (const rgba of rows) {
    for (let i = 0; i < rgba.length; i += 4) {
      if (rgba[i + 3] === 0) continue;
      covered++;
      if (Math.max(rgba[i], rgba[i + 1], rgba[i + 2]) > DARK_CODE[transfer]) lit++;
    }
    if (lit >= Math.max(LEAST_LIT, LEAST_COVER) * pixels) return undefined;
  }
  if (covered < LEAST_COVER * pixels) return "empty";
  return lit < LEAST_LIT * covered ? "black" : undefined;
}

/** `meter` is for an automatic exposure that has not been metered, as when only an EXR is wanted. */
export async function blanknessOf(
  picture: Picture,
  display: DisplayTransform,
  meter = false,
): Promise<Blankness | undefined> {
  const grid = await sampled(picture);
  const exposure = meter ? meterExposure(grid) : display.exposure;
  const develop = createDeveloper({ ...display, exposure }, { depth: 8, alpha: true });
  const { width, height } = grid.rect;
  function* rows(): Generator<ArrayLike<number>> {
    for (let y = 0; y < height; y++) {
      const pixels = grid.pixels.subarray(4 * width * y, 4 * width * (y + 1));
      yield develop({ rect: { x: 0, y, width, height: 1 }, pixels });
    }
  }
  return judge(rows(), width * height, display.transfer);
}

async function sampled(picture: Picture): Promise<Tile> {
  const region = regionOf(picture);
  const step = Math.max(1, Math.max(region.width, region.height) / BLANKNESS_SIDE);
  const [width, height] = [region.width, region.height].map((side) => Math.max(1, Math.floor(side / step)));
  const grid = stitch({ x: 0, y: 0, width, height }, 4);
  let band: Tile | undefined;
  for (let y = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * region.height) / height);
    const top = region.y + row - (row % BAND_ROWS);
    if (band?.rect.y !== top) band = await picture.read(intersect({ ...region, y: top, height: BAND_ROWS }, region));
    const stride = channelCountOf(band);
    for (let x = 0; x < width; x++) {
      const from = ((row % BAND_ROWS) * region.width + Math.floor(((x + 0.5) * region.width) / width)) * stride;
      for (let c = 0; c < 4; c++) grid.pixels[4 * (y * width + x) + c] = band.pixels[from + c];
    }
  }
  return grid;
}
