/**
 * Energy-preserving outlier removal: gives the light of the fireflies that the network dropped back to the pixels around
 * them. The loss is splatted on a coarse grid with a tent filter, and comes back through the same filter as a gain.
 */
import type { Rect, Tile } from "@rayfarm/core/tile";
import { channelCountOf, intersect, pixelIndexOf } from "@rayfarm/image";
import { GAIN_GRID } from "./footprint.js";

/** A loss of up to this share is left: the network shifts light by about as much where it has dropped nothing. */
const TOLERATED_LOSS = 0.02;

/** A firefly says little about where its light belongs, so past this gain it would add more error than it takes away. */
const MOST_GAIN = 0.25;

/** After scaling. A brighter pixel gains only what one this bright does, since highlights have lost nothing. */
const SATURATION = 0.5;

/** Each channel has a gain of its own, since a caustic may be of another colour than what it falls on. */
class ChannelBalance {
  readonly #nodesAcross: number;
  /** For each node of the grid: the light to give back, and the light that the gain applies to. */
  readonly #losses: Float64Array;
  readonly #bases: Float64Array;

  constructor(
    readonly noisy: Tile,
    readonly clean: Tile,
    /** For each pixel of `clean`: 1 if it stays as traced. */
    readonly kept: Uint8Array,
    readonly channel: number,
    readonly saturation: number,
  ) {
    const nodesAlong = (length: number): number => Math.ceil(length / GAIN_GRID) + 1;
    this.#nodesAcross = nodesAlong(clean.rect.width);
    this.#losses = new Float64Array(this.#nodesAcross * nodesAlong(clean.rect.height));
    this.#bases = new Float64Array(this.#losses.length);
  }

  /** Visits each row of each square of the grid, with the square's top left node and how far down it the row lies. */
  #forEachRun(visit: (run: Rect, node: number, down: number) => void): void {
    const { rect } = this.clean;
    for (let row = 0; row < rect.height; row++) {
      const [first, down] = [Math.floor(row / GAIN_GRID) * this.#nodesAcross, ((row % GAIN_GRID) + 0.5) / GAIN_GRID];
      for (let column = 0; column < rect.width; column += GAIN_GRID) {
        const run = intersect({ x: rect.x + column, y: rect.y + row, width: GAIN_GRID, height: 1 }, rect);
        visit(run, first + column / GAIN_GRID, down);
      }
    }
  }

  /** `right` is the part of `total` that belongs to the two nodes on the right. */
  #splat(sums: Float64Array, node: number, down: number, total: number, right: number): void {
    sums[node] += (total - right) * (1 - down);
    sums[node + 1] += right * (1 - down);
    sums[node + this.#nodesAcross] += (total - right) * down;
    sums[node + this.#nodesAcross + 1] += right * down;
  }

  measure(): void {
    const { noisy, clean, kept, channel, saturation } = this;
    const [noisyStride, stride] = [channelCountOf(noisy), channelCountOf(clean)];
    this.#forEachRun(({ x, y, width }, node, down) => {
      const [from, first] = [pixelIndexOf(noisy, x, y), pixelIndexOf(clean, x, y)];
      let loss = 0,
        rightLoss = 0,
        base = 0,
        rightBase = 0;
      for (let i = 0; i < width; i++) {
        if (kept[first + i] === 1) continue;
        const light = clean.pixels[(first + i) * stride + channel];
        const lost = noisy.pixels[(from + i) * noisyStride + channel] - light * (1 + TOLERATED_LOSS);
        const across = (i + 0.5) / GAIN_GRID;
        loss += lost;
        rightLoss += lost * across;
        base += Math.min(light, saturation);
        rightBase += Math.min(light, saturation) * across;
      }
      this.#splat(this.#losses, node, down, loss, rightLoss);
      this.#splat(this.#bases, node, down, base, rightBase);
    });
  }

  restore(): void {
    const { clean, kept, channel, saturation } = this;
    const stride = channelCountOf(clean);
    const gains = this.#losses.map((loss, node) => (loss > 0 ? Math.min(loss / this.#bases[node], MOST_GAIN) : 0));
    const gainAt = (node: number, down: number): number =>
      gains[node] * (1 - down) + gains[node + this.#nodesAcross] * down;
    this.#forEachRun(({ x, y, width }, node, down) => {
      const [left, right] = [gainAt(node, down), gainAt(node + 1, down)];
      if (left === 0 && right === 0) return;
      for (let i = 0, pixel = pixelIndexOf(clean, x, y); i < width; i++, pixel++) {
        const at = pixel * stride + channel;
        const gain = left + ((right - left) * (i + 0.5)) / GAIN_GRID;
        if (kept[pixel] === 0) clean.pixels[at] += gain * Math.min(clean.pixels[at], saturation);
      }
    });
  }
}

/** Changes `clean`, which is a rectangle's `balancedArea`. Only the pixels of that rectangle come out right. */
export function restoreLostLight(noisy: Tile, clean: Tile, kept: Uint8Array, scale: number): void {
  for (const channel of [0, 1, 2]) {
    const balance = new ChannelBalance(noisy, clean, kept, channel, SATURATION / scale);
    balance.measure();
    balance.restore();
  }
}
