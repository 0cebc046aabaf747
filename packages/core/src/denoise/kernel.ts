import { forRange, int, Module, ROW, struct, WORD } from "@rayfarm/jit";
import { DENOISE_MARGIN } from "../tile.js";
import { type Pass, Pixels, ROW_WORDS } from "./canvas.js";

/** `canvas` is the address of the margin's top left pixel, and `width` is the block's own. */
export const BlockJob = struct({ canvas: "int", width: "int" });

export interface Step {
  /** Its function in the module, for the pool. An item is a row. */
  name: string;
  /** How far beyond the block it must go, because later steps read that far. */
  border: number;
}

export function denoiserModule(passes: readonly Pass[]): { module: Module; steps: Step[] } {
  const module = new Module();
  const steps = passes.map((pass, index) => {
    const border = passes.slice(index + 1).reduce((sum, later) => sum + later.radius, 0);
    const inset = DENOISE_MARGIN - border - pass.radius;
    if (inset < 0) throw new Error(`The denoiser's passes reach farther than ${DENOISE_MARGIN} pixels.`);
    const name = `denoise${index}`;
    module.define(name, ["int", "int", "int", "int"], (_thread, job, row) => {
      const { canvas, width } = BlockJob.at(job).read();
      const start = canvas.add(row.add(inset).mul(ROW_WORDS).add(inset).mul(WORD));
      forRange(start, start.add(width.add(2 * border).mul(WORD)), ROW, (origin) => {
        pass.stage(new Pixels(origin, 0).beside(pass.radius, pass.radius));
      });
      return [int(0)];
    });
    return { name, border };
  });
  return { module, steps };
}
