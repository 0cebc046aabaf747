const numbers = new Intl.NumberFormat("en");
const compactNumbers = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const exactTimes = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export const whole = (number: number): string => numbers.format(Math.round(number));

/** `compact(1250000)` is "1.25M". */
export const compact = (number: number): string => compactNumbers.format(number);

/** `count(2, "frame")` is "2 frames". */
export const count = (number: number, thing: string): string => `${whole(number)} ${thing}${number === 1 ? "" : "s"}`;

/** Rounded down, so that only what is finished reads 100%. */
export const percent = (share: number): string => `${Math.floor(share * 100)}%`;

export const dateAndTime = (time: number): string => dates.format(time);
export const exactTime = (time: number): string => exactTimes.format(time);
export const clockTime = (time: number): string => times.format(time);

/** Coarser as it grows, so that an estimate does not flicker. */
export function duration(seconds: number): string {
  const rounded = Math.max(1, Math.round(seconds));
  if (rounded < 100) return `${rounded} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.round(minutes / (24 * 60))} days`;
}

export const ago = (time: number, now: number): string =>
  now - time < 10_000 ? "just now" : `${duration((now - time) / 1000)} ago`;

/** `label("set-aside")` is "Set aside". */
export const label = (name: string): string => name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** `bytes(1536)` is "1.5 KiB". */
export function bytes(size: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, size)) / 10));
  return `${numbers.format(Number((size / 1024 ** power).toPrecision(3)))} ${BYTE_UNITS[power]}`;
}
