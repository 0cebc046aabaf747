import type { LiveHeader } from "./live.js";

export interface LiveBuckets extends Omit<LiveHeader, "buckets"> {
  /** In the order to paint them. `rgba` is tone-mapped and not premultiplied, as `ImageData` wants it. */
  buckets: (LiveHeader["buckets"][number] & { rgba: Uint8ClampedArray<ArrayBuffer> })[];
}

const LENGTH_BYTES = 4;

/** The header's length as a little-endian 32-bit integer, the header as JSON, then each bucket's 8-bit RGBA. */
export function encodeLive(header: LiveHeader, patches: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const json = new TextEncoder().encode(JSON.stringify(header));
  const parts = [json, ...patches];
  const message = new Uint8Array(parts.reduce((sum, part) => sum + part.length, LENGTH_BYTES));
  new DataView(message.buffer).setUint32(0, json.length, true);
  let offset = LENGTH_BYTES;
  for (const part of parts) {
    message.set(part, offset);
    offset += part.length;
  }
  return message;
}

export function decodeLive(message: Uint8Array<ArrayBuffer>): LiveBuckets {
  let offset = LENGTH_BYTES + new DataView(message.buffer, message.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(message.subarray(LENGTH_BYTES, offset))) as LiveHeader;
  const buckets = header.buckets.map((bucket) => {
    const length = bucket.patch.width * bucket.patch.height * 4;
    const rgba = new Uint8ClampedArray(message.buffer, message.byteOffset + offset, length);
    offset += length;
    return { ...bucket, rgba };
  });
  return { ...header, buckets };
}
