import { struct } from "@rayfarm/jit";

/** The inside of one part, or the fog. Address 0 stands for none. Its grid of majorants lies over its box. */
export const Medium = struct({
  low: "vec3",
  /** A `Part` of its own, with its material and object. The `variant` counts through the media's codes from 1. */
  part: "int",
  cellSize: "vec3",
  /** Cells along each axis. */
  resolution: "int",
  /** The address of a float for each cell, with x running fastest. */
  majorants: "int",
  /** The least that any cell gets, so that what the grid's samples missed can still be found. */
  floor: "float",
  /** How many samples bound a cell along each axis: a multiple of 4. */
  lattice: "int",
});
