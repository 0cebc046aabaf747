import type { ChannelSettings, Rect, Tile } from "@rayfarm/core/tile";
import type { RenderSettings } from "@rayfarm/scene/frame";
import type { FrameMetadata } from "./metadata.js";
import { intersect, rectOf } from "./rects.js";
import { channelCountOf, stitch } from "./stitch.js";

export interface PictureShape {
  settings: Pick<RenderSettings, "width" | "height" | "transparent"> & ChannelSettings;
  /** The part to write. Absent: everything. */
  region?: Rect;
  /** For an EXR's header. */
  metadata?: FrameMetadata;
}

/** A finished frame. Encoders read it in bands of rows from the top down, so it need never be in memory at once. */
export interface Picture extends PictureShape {
  /** Gives exactly `band`, with the channels of `pictureChannelsOf(settings)`. */
  read(band: Rect): Tile | Promise<Tile>;
}

/** The height of a ZIP block in EXR. */
export const BAND_ROWS = 16;

/** A picture that is all in memory. `film` covers the region. */
export function pictureOf(shape: PictureShape, film: Tile): Picture {
  return { ...shape, read: (band) => stitch(band, channelCountOf(film), [film]) };
}

export function regionOf(picture: PictureShape): Rect {
  return picture.region ?? rectOf(picture.settings);
}

export async function* bandsOf(picture: Picture): AsyncGenerator<Tile> {
  const region = regionOf(picture);
  for (let y = region.y; y < region.y + region.height; y += BAND_ROWS) {
    yield await picture.read(intersect({ ...region, y, height: BAND_ROWS }, region));
  }
}
