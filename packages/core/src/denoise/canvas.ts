/** The denoiser's working picture: one block with its margin, each row holding one run of floats for each plane. */
import { type Float, type Int, LANES, loadFloats, store, Vec3, WORD } from "@rayfarm/jit";
import { DENOISE_MARGIN } from "../tile.js";

/** The side of the largest square that is denoised at once. It bounds memory, and makes every offset a constant. */
export const BLOCK_SIZE = 256;

/** The last four pixels of a row may hang over its end. */
const PLANE_WORDS = BLOCK_SIZE + 2 * DENOISE_MARGIN + LANES;

let planeCount = 0;
const plane = (): number => planeCount++ * PLANE_WORDS;
const triple = (): Triple => [plane(), plane(), plane()];
const signal = (): SignalPlanes => ({ color: triple(), alpha: plane(), noise: plane(), alphaNoise: plane() });

/** A plane is known by its offset within a row, in words. */
export type Triple = readonly [number, number, number];

export interface SignalPlanes {
  color: Triple;
  alpha: number;
  /** Variances: of a colour channel, and of alpha. */
  noise: number;
  alphaNoise: number;
}

export const PLANES = {
  /** 1 within the picture and 0 beyond it, where all other input is 0 too. */
  inside: plane(),
  color: triple(),
  alpha: plane(),
  albedo: triple(),
  normal: triple(),
  depth: plane(),
  samples: plane(),
  variance: plane(),
  noisy: signal(),
  pilot: signal(),
  spare: signal(),
  noiseFactor: plane(),
  noiseFactorKnown: plane(),
};

export const ROW_WORDS = planeCount * PLANE_WORDS;

export interface Signal {
  color: Vec3;
  alpha: Float;
  noise: Float;
  alphaNoise: Float;
}

/** Four pixels side by side, in the kernel. */
export class Pixels {
  constructor(
    /** Lies before everything that the pass reads, since a load's offset cannot be negative. */
    readonly origin: Int,
    readonly words: number,
  ) {}

  beside(dx: number, dy: number): Pixels {
    return new Pixels(this.origin, this.words + dy * ROW_WORDS + dx);
  }

  /** By offsets that are known only in the kernel. */
  moved(dx: Int, dy: Int): Pixels {
    return new Pixels(this.origin.add(dy.mul(ROW_WORDS).add(dx).add(this.words).mul(WORD)), 0);
  }

  /** The square around these pixels, from its top left. */
  around(radius: number): { pixels: Pixels; dx: number; dy: number; distanceSquared: number }[] {
    const span = Array.from({ length: 2 * radius + 1 }, (_, index) => index - radius);
    return span.flatMap((dy) =>
      span.map((dx) => ({ pixels: this.beside(dx, dy), dx, dy, distanceSquared: dx * dx + dy * dy })),
    );
  }

  float(offset: number): Float {
    return loadFloats(this.origin, (this.words + offset) * WORD);
  }

  vec3([x, y, z]: Triple): Vec3 {
    return new Vec3(this.float(x), this.float(y), this.float(z));
  }

  signal({ color, alpha, noise, alphaNoise }: SignalPlanes): Signal {
    return {
      color: this.vec3(color),
      alpha: this.float(alpha),
      noise: this.float(noise),
      alphaNoise: this.float(alphaNoise),
    };
  }

  setFloat(offset: number, value: Float): void {
    store(this.origin, value.spread(), (this.words + offset) * WORD);
  }

  setVec3(planes: Triple, { components }: Vec3): void {
    planes.forEach((offset, axis) => this.setFloat(offset, components[axis]));
  }

  setSignal(planes: SignalPlanes, { color, alpha, noise, alphaNoise }: Signal): void {
    this.setVec3(planes.color, color);
    this.setFloat(planes.alpha, alpha);
    this.setFloat(planes.noise, noise);
    this.setFloat(planes.alphaNoise, alphaNoise);
  }
}

/** Computes each pixel from those within `radius` of it, as earlier passes left them. */
export interface Pass {
  radius: number;
  stage(here: Pixels): void;
}
