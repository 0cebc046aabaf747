export const hdr = (size: string, data: number[], variables = "") =>
  Buffer.concat([Buffer.from(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n${variables}\n${size}\n`), Buffer.from(data)]);

const ints = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);

/** An uncompressed float EXR, from rows of RGB. It has an attribute of a type that few readers know. */
export function exr(
  rows: number[][][],
  { bottomFirst = false, width = rows[0].length, extra = {} as Record<string, Buffer> } = {},
): Buffer {
  const attribute = (name: string, type: string, value: Buffer) =>
    Buffer.concat([Buffer.from(`${name}\0${type}\0`), ints(value.length), value]);
  const channels = ["B", "G", "R"].flatMap((name) => [Buffer.from(`${name}\0`), ints(2, 0, 1, 1)]);
  const blocks = rows.map((row, y) => {
    const planes = Float32Array.from([2, 1, 0].flatMap((channel) => row.map((pixel) => pixel[channel])));
    return Buffer.concat([ints(y, planes.byteLength), Buffer.from(planes.buffer)]);
  });
  const header = Buffer.concat([
    ints(20_000_630, 2),
    attribute("channels", "chlist", Buffer.concat([...channels, Buffer.of(0)])),
    attribute("compression", "compression", Buffer.of(0)),
    attribute("dataWindow", "box2i", ints(0, 0, width - 1, rows.length - 1)),
    attribute("lineOrder", "lineOrder", Buffer.of(bottomFirst ? 1 : 0)),
    attribute("worldToCamera", "m44d", Buffer.alloc(128)),
    ...Object.entries(extra).map(([name, value]) => attribute(name, name, value)),
    Buffer.of(0),
  ]);
  const stored = bottomFirst ? blocks.toReversed() : blocks;
  const table = blocks.map((block) => ints(header.length + 8 * rows.length + stored.indexOf(block) * block.length, 0));
  return Buffer.concat([header, ...table, ...stored]);
}
