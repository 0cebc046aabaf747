import { thumbnailPath, type Job } from "@rayfarm/protocol/client";

const STILL_SIZE = 960;

/** A frame to show. With an `image`, it can be shown at once, with no buckets to fetch. */
export interface ShownFrame {
  frame: number;
  image?: HTMLImageElement;
}

/** A finished frame as one small picture, decoded. */
export async function loadStill({ id, revision }: Job, frame: number): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { src: thumbnailPath(id, { size: STILL_SIZE, frame, revision }) });
  await image.decode();
  return image;
}
