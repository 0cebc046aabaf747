import { printable } from "@rayfarm/scene/error";

/** `count(2, "frame")` is "2 frames". */
export function count(number: number, thing: string): string {
  const digits = String(number).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${digits} ${thing}${number === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

export function bytes(number: number): string {
  return scaled(number, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
}

/** `compact(1250000)` is "1.3M". */
export function compact(number: number): string {
  return scaled(number, 1000, ["", "k", "M", "G", "T"]);
}

function scaled(number: number, step: number, [unit, ...larger]: string[], digits = 0): string {
  return number < step || larger.length === 0 ? number.toFixed(digits) + unit : scaled(number / step, step, larger, 1);
}

/** Rounded down, so that only what is finished reads 100%. */
export function percent(share: number): string {
  return `${Math.floor(share * 100)}%`;
}

export function bar(share: number, width: number): string {
  return "█".repeat(Math.floor(share * width)).padEnd(width, "░");
}

export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

export function shorten(text: string, length: number): string {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** Lines with their columns aligned. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells[0].map((_, column) => cells.reduce((most, row) => Math.max(most, row[column].length), 0));
  const align = (cell: string, column: number): string => cell.padEnd(widths[column]);
  return cells.map((row) => row.map(align).join("  ").trimEnd());
}
