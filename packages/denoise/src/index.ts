export { Denoiser, type DenoiseOptions, type DenoiseSettings } from "./denoiser.js";
export type { WeightsName } from "./weights.js";
