/** Reads every channel and attribute of a single-part EXR of 32-bit floats with ZIP compression. */
import { inflateSync } from "node:zlib";

function unzip(data: Buffer): Buffer {
  const split = inflateSync(data);
  for (let i = 1; i < split.length; i++) split[i] += split[i - 1] - 128;
  return Buffer.from(split.map((_, i) => split[(i >> 1) + (i & 1) * (split.length / 2)]));
}

export function readLayers(file: Buffer) {
  let at = 8;
  const name = () => file.toString("utf8", at, (at = file.indexOf(0, at) + 1) - 1);
  const attributes: Record<string, Buffer> = {};
  const channels: Record<string, number[]> = {};
  for (let key; (key = name());) {
    name();
    const end = at + 4 + file.readInt32LE(at);
    attributes[key] = file.subarray((at += 4), end);
    for (let channel; key === "channels" && (channel = name()); at += 16) channels[channel] = [];
    at = end;
  }
  const [left, top, right, bottom] = [0, 4, 8, 12].map((offset) => attributes.dataWindow.readInt32LE(offset));
  const [width, height, planes] = [right - left + 1, bottom - top + 1, Object.values(channels)];
  for (let y = 0; y < height; y += 16, at += 8) {
    const block = Number(file.readBigUInt64LE(at));
    const data = file.subarray(block + 8, block + 8 + file.readInt32LE(block + 4));
    const count = Math.min(16, height - y) * width * planes.length;
    const bytes = data.length < 4 * count ? unzip(data) : data;
    for (let i = 0; i < count; i++) planes[Math.floor(i / width) % planes.length].push(bytes.readFloatLE(4 * i));
  }
  return { attributes, channels, width, height };
}

export type Layers = ReturnType<typeof readLayers>;

/** As a compositor pulls it: through the metadata and the manifest. */
export function matteOf({ attributes, channels }: Layers, layer: string, name: string): number[] {
  const id = Buffer.from(manifestOf(attributes, layer)[name], "hex").readFloatBE();
  const ranks = Object.keys(channels).filter((channel) => channel.startsWith(layer) && /\.[rb]$/i.test(channel));
  const coverageOf = (rank: string) => rank.slice(0, -1) + "GAga"["RBrb".indexOf(rank.slice(-1))];
  return channels[ranks[0]].map((_, pixel) =>
    ranks.reduce((sum, rank) => sum + (channels[rank][pixel] === id ? channels[coverageOf(rank)][pixel] : 0), 0),
  );
}

export function manifestOf(attributes: Layers["attributes"], layer: string): Record<string, string> {
  const key = Object.keys(attributes).find(
    (each) => /^cryptomatte.*name$/.test(each) && attributes[each].toString() === layer,
  );
  return JSON.parse(attributes[key!.replace(/name$/, "manifest")].toString());
}
