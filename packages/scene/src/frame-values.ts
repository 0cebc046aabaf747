// What both a frame and its shader graphs hold.

export type Vector = readonly [x: number, y: number, z: number];

export interface Image {
  width: number;
  height: number;
  /** Bits per channel: 32 means floats. Absent: 8. */
  depth?: 8 | 16 | 32;
  /** Whether `decode` will give four channels. */
  hasAlpha?: boolean;
  /** From the top row down, with alpha as the file has it. Decoded on demand, so that only the tracer holds pixels. */
  decode(): Promise<{ channels: 3 | 4; pixels: Uint8Array | Uint16Array | Float32Array }>;
}

/** An affine map as 12 numbers: three rows of four, with the translation last in each row. */
export type Matrix = readonly number[];
