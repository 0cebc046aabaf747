/** The part of pngjs under `PNG.pack()`. Unlike `PNG`, it can filter a few rows at a time. */
declare module "pngjs/lib/packer.js" {
  import type { PackerOptions } from "pngjs";

  export default class Packer {
    constructor(options: PackerOptions);
    filterData(pixels: Buffer, width: number, height: number): Buffer;
    packIHDR(width: number, height: number): Buffer;
    packIDAT(data: Buffer): Buffer;
    packIEND(): Buffer;
    _packChunk(type: number, data: Buffer): Buffer;
  }
}
