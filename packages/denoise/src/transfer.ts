/** Between pixels and the numbers that the network was trained on. */
import { broadcast, exp, type Float, float, forRange, type Int, loadFloats, log, type Module, pow } from "@rayfarm/jit";
import { ROW, store, struct, WORD } from "@rayfarm/jit";
import { viewAt } from "./tensor.js";

// Open Image Denoise's fit to the perceptually uniform curve of Aydın et al. 2008: a line, a power, then a logarithm.
const LINE = { slope: 1.41283765e3, end: 1.5794576e-6, endCode: 2.23151711e-3 };
const POWER = {
  gain: 1.64593172,
  exponent: 4.31384981e-1,
  lift: -2.94139609e-3,
  end: 3.22087631e-2,
  endCode: 3.70974749e-1,
};
const LOG = { gain: 1.92653254e-1, shift: 6.26026094e-3, lift: 9.98620152e-1 };

/** The brightest value that the network has seen, and its code, which is scaled to 1. */
export const BRIGHTEST = 65504;
const TOP_CODE = 3.13511904;

function encode(light: Float): Float {
  const power = pow(light, POWER.exponent).mul(POWER.gain).add(POWER.lift);
  const logarithm = log(light.add(LOG.shift)).mul(LOG.gain).add(LOG.lift);
  const code = light.le(LINE.end).select(light.mul(LINE.slope), light.le(POWER.end).select(power, logarithm));
  return code.mul(1 / TOP_CODE);
}

function decode(scaledCode: Float): Float {
  const code = scaledCode.clamp(0, 1).mul(TOP_CODE);
  const power = pow(code.sub(POWER.lift).div(POWER.gain), 1 / POWER.exponent);
  const logarithm = exp(code.sub(LOG.lift).div(LOG.gain)).sub(LOG.shift);
  return code.le(LINE.endCode).select(code.div(LINE.slope), code.le(POWER.endCode).select(power, logarithm));
}

/** Its items are the rows from `top`. */
export const TransferJob = struct({
  /** A `View` of the features, or of the network's result. */
  tensor: "int",
  top: "int",
  left: "int",
  right: "int",
  scale: "float",
  /** For encoding: those rows and columns of the noisy tile, where each pixel's guides start, and what to denoise. */
  pixels: "int",
  pixelBytes: "int",
  guideOffset: "int",
  isAlpha: "int",
});

/** Defines `encodeRow` and `decodeRow`, for a `TransferJob`. The second works in place. */
export function defineTransfer(module: Module): void {
  function forEachPixel(job: Int, row: Int, visit: (pixel: Int, index: Int) => void): void {
    const { tensor, top, left, right } = TransferJob.at(job).read();
    const view = viewAt(tensor);
    const start = view.row(top.add(row)).add(view.column(left, "write"));
    const width = right.sub(left);
    forRange(0, width, 1, (x) => visit(start.add(x.mul(view.pixelBytes)), row.mul(width).add(x)));
  }

  module.define("encodeRow", ["int", "int", "int"], (_thread, job, row) => {
    const { scale, pixels, pixelBytes, guideOffset, isAlpha } = TransferJob.at(job).read();
    forEachPixel(job, row, (features, index) => {
      const noisy = pixels.add(index.mul(pixelBytes));
      const rgba = loadFloats(noisy);
      const light = isAlpha.ne(0).select(broadcast(rgba, 3), rgba);
      const guides = noisy.add(guideOffset);
      // Each store covers the fourth lane of the one before.
      store(features, float(0).spread(), 2 * ROW);
      store(features, encode(light.mul(scale).clamp(0, BRIGHTEST)));
      store(features, loadFloats(guides).clamp(0, 1), 3 * WORD);
      store(
        features,
        loadFloats(guides, 3 * WORD)
          .clamp(-1, 1)
          .mul(0.5)
          .add(0.5),
        6 * WORD,
      );
    });
  });

  module.define("decodeRow", ["int", "int", "int"], (_thread, job, row) => {
    const scale = TransferJob.at(job).get("scale");
    forEachPixel(job, row, (pixel) => store(pixel, decode(loadFloats(pixel)).div(scale)));
  });
}
