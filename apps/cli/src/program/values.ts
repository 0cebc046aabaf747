// Turn an option's text into its value. The scene package checks the ranges of its own settings.
import { InvalidArgumentError } from "commander";
import type { Rect } from "@rayfarm/core/tile";

type Parser<T> = (text: string) => T;

export function decimal(text: string): number {
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) || !Number.isFinite(Number(text))) {
    throw new InvalidArgumentError("It should be a number, such as 16 or 0.5.");
  }
  return Number(text);
}

export function whole(least: number, most: number): Parser<number> {
  return (text) => {
    const number = /^\d+$/.test(text.trim()) ? Number(text) : NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(`It should be a whole number from ${least} to ${most}.`);
  };
}

export function seconds(text: string): number {
  const number = decimal(text);
  if (number >= 0.001 && number <= 86_400) return number;
  throw new InvalidArgumentError("It should be from 0.001 to 86400 seconds.");
}

/** Reads `512M`, `20GB` or `1.5 GiB`, all as powers of 1,024. */
export function byteSize(text: string): number {
  const match = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?$/i.exec(text.trim());
  if (!match) throw new InvalidArgumentError("It should be a size, such as 500M or 20G.");
  const power = match[2] ? "KMGT".indexOf(match[2].toUpperCase()) + 1 : 0;
  return Math.round(Number(match[1]) * 1024 ** power);
}

/** Reads `90s`, `45m`, `12h`, `7d` or `2w` as seconds. A bare number could mean any of them. */
export function duration(text: string): number {
  const match = /^(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)$/i.exec(text.trim());
  const units: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
  const length = match ? Number(match[1]) * units[match[2][0].toLowerCase()] : NaN;
  if (length >= 1 && length <= 1e10) return length;
  throw new InvalidArgumentError("It should be a time with its unit, such as 90s, 45m, 12h, 7d or 2w.");
}

export function exposure(text: string): number | "auto" {
  return text.toLowerCase() === "auto" ? "auto" : decimal(text);
}

export function bitDepth(text: string): 8 | 16 {
  if (text === "8" || text === "16") return text === "8" ? 8 : 16;
  throw new InvalidArgumentError("It should be 8 or 16.");
}

export function region(text: string): Rect {
  const match = /^(\d+),(\d+),(\d+)[,x](\d+)$/i.exec(text.replaceAll(" ", ""));
  const [x, y, width, height] = match?.slice(1).map(Number) ?? [];
  if (width > 0 && height > 0) return { x, y, width, height };
  throw new InvalidArgumentError("It should be X,Y,WIDTH,HEIGHT in pixels from the top left, such as 100,50,320,240.");
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export const priority = whole(1, 100);
export const threads = whole(1, 1024);
export const port = whole(0, 65_535);
