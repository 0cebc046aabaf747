import { constants, type ZlibOptions } from "node:zlib";

/**
 * zlib's ordinary strategies look for repeats through a hash table, whose function differs between processors and
 * builds, and so do their bytes. Run-length coding uses no table: every zlib gives the same bytes. On filtered,
 * noisy pixels it also packs as well, and sooner.
 */
export const REPRODUCIBLE_DEFLATE: ZlibOptions = { strategy: constants.Z_RLE, level: 1, memLevel: 8 };
