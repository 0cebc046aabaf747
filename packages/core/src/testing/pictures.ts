/** Renders frames, and compares what comes out with what should, allowing for the noise that it measures. */
import type { Color, Frame } from "@rayfarm/scene/frame";
import { afterAll, expect } from "vitest";
import { createRenderer, type Renderer } from "../renderer.js";
import { channelsOf } from "../tile.js";
import { colorOf, frameOf, type FrameParts } from "./frames.js";

/** Each channel's values, row by row. */
export type Picture = Record<string, number[]>;

const RGB = ["R", "G", "B"] as const;

async function pictureOf(renderer: Renderer, frame: Frame): Promise<Picture> {
  const { width, height } = frame.settings;
  await renderer.load(frame);
  const { pixels } = await renderer.trace({ x: 0, y: 0, width, height });
  expect(pixels.every(Number.isFinite), "every value is finite").toBe(true);
  const names = channelsOf(frame.settings);
  const column = (index: number) => Array.from({ length: width * height }, (_, i) => pixels[i * names.length + index]);
  return Object.fromEntries(names.map((name, index) => [name, column(index)]));
}

/** One renderer for a file's tests. Frames in a row that differ only in their numbers share a kernel. */
export function useRenderer(options?: Partial<Parameters<typeof createRenderer>[0]>) {
  const renderer = createRenderer({ threads: 1, ...options });
  afterAll(() => renderer.close());
  return (parts: FrameParts) => pictureOf(renderer, frameOf(parts));
}

export const average = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function deviation(values: readonly number[]): number {
  const mean = average(values);
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) * (value - mean), 0) / (values.length - 1));
}

/** With 64 estimates, chance passes this once in 200,000 times. */
const DEVIATIONS = 5;

export interface Allowance {
  /** The share by which the expected value may itself be off. */
  slack?: number;
  /** What errors are a share of; by default the expected value. */
  scale?: number;
}

/** Independent estimates must centre on `expected`, and be exact enough that a few percent would show. */
export function expectMean(estimates: readonly number[], expected: number, allowance: Allowance = {}): void {
  const { slack = 2e-4, scale = Math.abs(expected) } = allowance;
  const [mean, error] = [average(estimates), deviation(estimates) / Math.sqrt(estimates.length)];
  const found = `${mean} ± ${error}, for ${expected}`;
  expect(Math.abs(mean - expected), found).toBeLessThanOrEqual(DEVIATIONS * error + slack * scale);
  expect(error, `too noisy to tell: ${found}`).toBeLessThanOrEqual(0.015 * scale);
}

/** For a picture whose pixels all estimate one colour. */
export function expectColor(picture: Picture, expected: number | Color, allowance?: Allowance): void {
  RGB.forEach((name, index) => expectMean(picture[name], colorOf(expected)[index], allowance));
}

/** Two noisy pictures must agree in each of `bands` runs of their pixels. */
export function expectAlike(picture: Picture, reference: Picture, bands = 4): void {
  for (const name of RGB) {
    const size = reference[name].length / bands;
    const differences = picture[name].map((value, index) => value - reference[name][index]);
    for (let start = 0; start < differences.length; start += size) {
      expectMean(differences.slice(start, start + size), 0, { scale: average(reference[name]), slack: 1e-3 });
    }
  }
}

export const closeTo = (values: readonly number[], digits = 4) => values.map((value) => expect.closeTo(value, digits));

/** The midpoint rule, from 0 to 1. */
export const integral = (f: (x: number) => number, steps = 400) =>
  average(Array.from({ length: steps }, (_, i) => f((i + 0.5) / steps)));
