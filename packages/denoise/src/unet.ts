/** The shape of Open Image Denoise's U-Net (Ronneberger et al. 2015), which its standard and small weights share. */

/** A 3 × 3 convolution with zeros outside the picture, and then a ReLU. Its result goes by its name. */
export interface Layer {
  /** As in the weights' files. */
  name: string;
  /** It works on a picture that is halved this many times. */
  level: number;
  /** A result of the level below, enlarged by repeating each pixel. Its channels come first. */
  upsampled?: string;
  /** A result of its own level. */
  input: string;
  /** Whether it keeps only the maximum of each 2 × 2 pixels. */
  pooled?: boolean;
}

/** The network's input: colour, albedo and normal. */
export const FEATURES = "features";
export const FEATURE_CHANNELS = 9;

/** The network's result. */
export const OUTPUT = "dec_conv0";

/** The picture is filled up with zeros, right and below, to a multiple of this. */
export const COARSEST_PIXEL = 16;

/** Each after those that it reads. */
export const LAYERS: readonly Layer[] = [
  { name: "enc_conv0", level: 0, input: FEATURES },
  { name: "enc_conv1", level: 0, input: "enc_conv0", pooled: true },
  { name: "enc_conv2", level: 1, input: "enc_conv1", pooled: true },
  { name: "enc_conv3", level: 2, input: "enc_conv2", pooled: true },
  { name: "enc_conv4", level: 3, input: "enc_conv3", pooled: true },
  { name: "enc_conv5a", level: 4, input: "enc_conv4" },
  { name: "enc_conv5b", level: 4, input: "enc_conv5a" },
  { name: "dec_conv4a", level: 3, upsampled: "enc_conv5b", input: "enc_conv3" },
  { name: "dec_conv4b", level: 3, input: "dec_conv4a" },
  { name: "dec_conv3a", level: 2, upsampled: "dec_conv4b", input: "enc_conv2" },
  { name: "dec_conv3b", level: 2, input: "dec_conv3a" },
  { name: "dec_conv2a", level: 1, upsampled: "dec_conv3b", input: "enc_conv1" },
  { name: "dec_conv2b", level: 1, input: "dec_conv2a" },
  { name: "dec_conv1a", level: 0, upsampled: "dec_conv2b", input: FEATURES },
  { name: "dec_conv1b", level: 0, input: "dec_conv1a" },
  { name: OUTPUT, level: 0, input: "dec_conv1b" },
];
