/** The trained weights, transformed and laid out for the convolution's kernel. */
import { readFile } from "node:fs/promises";
import type { Heap } from "@rayfarm/core/runtime";
import { LANES, WORD } from "@rayfarm/jit";
import { type Block, blockFor, PlaceFilters, PLACES } from "./convolution.js";
import { roundUp } from "./footprint.js";
import { readTza, type StoredTensor } from "./tza.js";
import { LAYERS } from "./unet.js";
import { isZeroWhenUpsampled, POINTS, transformFilter } from "./winograd.js";

/** The small weights take half the time, and leave a little more error. */
export type WeightsName = "standard" | "small";

/** `scripts/weights.js` puts them there. */
const FILES = { standard: "rt_hdr_alb_nrm.tza", small: "rt_hdr_alb_nrm_small.tza" };

export interface LayerWeights {
  upsampledChannels: number;
  inputChannels: number;
  outputChannels: number;
  /** Addresses, as a `ConvolutionJob` has them. */
  places: number;
  biases: number;
}

async function readWeights(name: WeightsName): Promise<Record<string, StoredTensor>> {
  return readTza(await readFile(new URL(`../dist/weights/${FILES[name]}`, import.meta.url)));
}

/** By the layer's name. */
export async function loadWeights(heap: Heap, name: WeightsName, block: Block): Promise<Record<string, LayerWeights>> {
  const tensors = await readWeights(name);
  const entries = LAYERS.map(({ name, upsampled }) => {
    const upsampledChannels = upsampled === undefined ? 0 : tensors[`${upsampled}.bias`].shape[0];
    return [name, layOut(heap, tensors[`${name}.weight`], tensors[`${name}.bias`], upsampledChannels, block)] as const;
  });
  return Object.fromEntries(entries);
}

function layOut(
  heap: Heap,
  { shape: [outputs, inputs], values }: StoredTensor,
  bias: StoredTensor,
  upsampledChannels: number,
  block: Block,
): LayerWeights {
  const allocateZeros = (words: number): number => {
    const address = heap.allocate(words * WORD);
    heap.bytes.fill(0, address, address + words * WORD);
    return address;
  };
  const blockWidth = blockFor(outputs, block).rows * LANES;
  const paddedOutputs = roundUp(outputs, blockWidth);
  const [places, biases] = [heap.allocate(PLACES * PlaceFilters.size), allocateZeros(paddedOutputs)];
  heap.floats.set(bias.values, biases / WORD);
  const records = Array.from({ length: PLACES }, (_, place) => {
    const firstInput = isZeroWhenUpsampled(place) ? upsampledChannels : 0;
    const record = { firstInput, filters: allocateZeros(paddedOutputs * (inputs - firstInput)) };
    PlaceFilters.write(heap, places + place * PlaceFilters.size, record);
    return record;
  });

  const { floats } = heap;
  for (let blockStart = 0; blockStart < outputs; blockStart += blockWidth) {
    for (let input = 0; input < inputs; input++) {
      for (let output = blockStart; output < Math.min(outputs, blockStart + blockWidth); output++) {
        const at = 9 * (output * inputs + input);
        const left = transformFilter(values[at], values[at + 3], values[at + 6]);
        const middle = transformFilter(values[at + 1], values[at + 4], values[at + 7]);
        const right = transformFilter(values[at + 2], values[at + 5], values[at + 8]);
        for (let y = 0; y < POINTS; y++) {
          const row = transformFilter(left[y], middle[y], right[y]);
          for (let x = 0; x < POINTS; x++) {
            const { filters, firstInput } = records[y * POINTS + x];
            const index = blockStart * (inputs - firstInput) + (input - firstInput) * blockWidth + output - blockStart;
            if (input >= firstInput) floats[filters / WORD + index] = row[x];
          }
        }
      }
    }
  }
  return { upsampledChannels, inputChannels: inputs - upsampledChannels, outputChannels: outputs, places, biases };
}
