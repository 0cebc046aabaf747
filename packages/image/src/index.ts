export { BLANKNESS_SIDE, blanknessOf, blanknessOfPng, type Blankness } from "./blank.js";
export { createDeveloper, type DisplayTransform, displayTransformOf, type PixelFormat } from "./develop.js";
export { halfValue } from "./exr/half.js";
export { reopenExr } from "./exr/reopen.js";
export { meterExposure } from "./meter.js";
export { BAND_ROWS, pictureOf, type Picture, type PictureShape } from "./picture.js";
export { areaOf, cellsAround, intersect, planBuckets, rectOf, type Size } from "./rects.js";
export { channelCountOf, paste, stitch } from "./stitch.js";
export { encodeImage, encodePng, writeImage, type ImageFormat } from "./write.js";
