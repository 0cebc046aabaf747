/** The one kind of Blosc buffer that OpenVDB writes: LZ4 blocks of shuffled bytes. Damage throws a `RangeError`. */

const Flag = { shuffled: 1, copied: 2, unsplit: 16 } as const;
const [HEADER_BYTES, LZ4, MAX_SPLITS, MIN_SPLIT_BYTES] = [16, 1, 16, 128];

function decodeLz4Block(input: Buffer, output: Uint8Array): void {
  let [read, written] = [0, 0];
  const lengthFrom = (nibble: number): number => {
    let length = nibble;
    if (nibble === 15) for (let byte = 255; byte === 255; length += byte) byte = input.readUInt8(read++);
    return length;
  };
  while (read < input.length) {
    const token = input[read++];
    const literals = lengthFrom(token >> 4);
    if (read + literals > input.length || written + literals > output.length) break;
    for (const end = written + literals; written < end;) output[written++] = input[read++];
    if (read === input.length) break;
    const distance = input.readUInt16LE(read);
    read += 2;
    const end = written + lengthFrom(token & 15) + 4;
    if (distance === 0 || distance > written || end > output.length) break;
    for (; written < end; written++) output[written] = output[written - distance];
  }
  if (read !== input.length || written !== output.length) throw new RangeError("a compressed block does not add up");
}

export function decodeBlosc(input: Buffer, size: number): Buffer {
  const [flags, width, blockSize] = [input.readUInt8(2), input.readUInt8(3), input.readUInt32LE(8)];
  if (input.readUInt32LE(4) !== size) throw new RangeError("a compressed block has the wrong size");
  if ((flags & Flag.copied) !== 0 || size === 0) return input.subarray(HEADER_BYTES, HEADER_BYTES + size);
  if (flags >> 5 !== LZ4 || blockSize === 0 || width === 0) throw new RangeError("a Blosc block is not LZ4");

  const output = Buffer.alloc(size);
  for (let start = 0, index = 0; start < size; start += blockSize, index++) {
    const block = new Uint8Array(Math.min(blockSize, size - start));
    const count = Math.floor(block.length / width);
    const isSplit =
      (flags & Flag.unsplit) === 0 && block.length === blockSize && width <= MAX_SPLITS && count >= MIN_SPLIT_BYTES;
    const partSize = isSplit ? count : block.length;
    for (let at = 0, read = input.readUInt32LE(HEADER_BYTES + 4 * index); at < block.length; at += partSize) {
      const part = input.subarray(read + 4, (read += 4 + input.readUInt32LE(read)));
      if (part.length === partSize) block.set(part, at);
      else decodeLz4Block(part, block.subarray(at, at + partSize));
    }
    output.set(block, start);
    if ((flags & Flag.shuffled) === 0) continue;
    for (let byte = 0; byte < width; byte++)
      for (let item = 0; item < count; item++) output[start + item * width + byte] = block[byte * count + item];
  }
  return output;
}
