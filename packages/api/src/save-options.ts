export interface SaveOptions {
  /** Of PNG. Default: 8. */
  bitDepth?: 8 | 16;
  /** Stores EXR colours as 16-bit floats. */
  half?: boolean;
  /** Of JPEG and WebP, from 1 to 100. Default: 90. At 100, WebP is lossless. */
  quality?: number;
}
