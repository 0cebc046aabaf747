import { pipeline, Readable } from "node:stream";
import { createDeflate } from "node:zlib";
import Packer from "pngjs/lib/packer.js";
import { REPRODUCIBLE_DEFLATE } from "./deflate.js";
import { createDeveloper, type DisplayTransform } from "./develop.js";
import { bandsOf, regionOf, type Picture } from "./picture.js";

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
const SRGB_CHUNK = Buffer.from("sRGB").readUInt32BE();
const PERCEPTUAL_INTENT = 0;
const COLOR_TYPE = { rgb: 2, rgba: 6 } as const;
/** Predicts from the pixel to the left, so no row needs another. Within 4% of trying every filter, in a third of the time. */
const SUB_FILTER = 1;
const DATA_CHUNK_BYTES = 1 << 16;

/** A region is written as a picture of its own size. */
export async function* pngChunks(picture: Picture, display: DisplayTransform, depth: 8 | 16): AsyncGenerator<Buffer> {
  const { width, height } = regionOf(picture);
  const alpha = picture.settings.transparent && display.background === undefined;
  const colorType = alpha ? COLOR_TYPE.rgba : COLOR_TYPE.rgb;
  const packer = new Packer({ colorType, inputColorType: colorType, bitDepth: depth, filterType: SUB_FILTER });
  const develop = createDeveloper(display, { depth, alpha });

  async function* filteredRows(): AsyncGenerator<Buffer> {
    for await (const band of bandsOf(picture)) {
      yield packer.filterData(Buffer.from(develop(band).buffer), width, band.rect.height);
    }
  }

  yield SIGNATURE;
  yield packer.packIHDR(width, height);
  if (display.transfer === "srgb") yield packer._packChunk(SRGB_CHUNK, Buffer.of(PERCEPTUAL_INTENT));
  const deflate = createDeflate(REPRODUCIBLE_DEFLATE);
  // A failure destroys `deflate`, and so is thrown by the loop below.
  pipeline(Readable.from(filteredRows(), { objectMode: false }), deflate, () => {});
  for await (const data of inPiecesOf(DATA_CHUNK_BYTES, deflate)) yield packer.packIDAT(data);
  yield packer.packIEND();
}

/** Where a stream's pieces end depends on timing, which must not show in the file. */
async function* inPiecesOf(length: number, stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const piece of stream) {
    rest = Buffer.concat([rest, piece]);
    for (; rest.length > length; rest = rest.subarray(length)) yield rest.subarray(0, length);
  }
  yield rest;
}
