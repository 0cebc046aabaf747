import { report } from "../farm/figures.js";

/** By scene, then by column. */
export type Table = Record<string, Record<string, number | string>>;

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A time that is a difference of two runs, which noise can swallow when they are short. */
export const measurable = (seconds: number): number => (seconds > 0 ? seconds : NaN);

export function printTable(table: Table): void {
  const rounded = (row: Table[string]): object =>
    Object.fromEntries(
      Object.entries(row).map(([key, value]) => [
        key,
        typeof value === "number" ? Number(value.toPrecision(3)) : value,
      ]),
    );
  console.table(Object.fromEntries(Object.entries(table).map(([name, row]) => [name, rounded(row)])));
}

/** The geometric mean and the least of a column of ratios. */
export function summarize(what: string, table: Table, column: string, goal?: string): void {
  const ratios = Object.values(table).map((row) => Number(row[column]));
  const [overall, worst] = [Math.exp(mean(ratios.map(Math.log))), Math.min(...ratios)];
  const figures = `geometric mean ${overall.toFixed(2)}, worst ${worst.toFixed(2)}`;
  report(what, Number.isNaN(overall) ? "the runs were too short to tell" : figures, goal);
}
