import { SceneError } from "../error.js";
import { quote } from "./text.js";

const [LINE_FEED, RETURN, SPACE, HASH, PLUS, MINUS, POINT, SLASH, ZERO, BACKSLASH] = Buffer.from("\n\r #+-./0\\");

/** Whole numbers of up to 15 digits and these powers are exact, so their quotient is correctly rounded. */
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

/** Reads the words and numbers of OBJ, PLY and STL text straight from its bytes, which may be gigabytes. */
export class Scanner {
  offset: number;

  constructor(
    readonly bytes: Buffer,
    readonly label: string,
  ) {
    this.offset = bytes.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0;
  }

  /** An error at the current line. */
  error(problem: string): SceneError {
    let line = 1;
    for (let i = 0; i < this.offset; i++) {
      if (this.bytes[i] === LINE_FEED || (this.bytes[i] === RETURN && this.bytes[i + 1] !== LINE_FEED)) line++;
    }
    return new SceneError(`${this.label}:${line}: ${problem}`);
  }

  /** Moves to the next word on any line, if there is one. */
  hasMore(): boolean {
    const { bytes } = this;
    while (this.offset < bytes.length && bytes[this.offset] <= SPACE) this.offset++;
    return this.offset < bytes.length;
  }

  /** Moves to the next word on this line, if there is one. A # ends the line and a last backslash continues it. */
  hasMoreOnLine(): boolean {
    const { bytes } = this;
    for (; this.offset < bytes.length; this.offset++) {
      const byte = bytes[this.offset];
      if (byte === BACKSLASH && isLineEnd(bytes[this.offset + 1])) {
        this.offset += bytes[this.offset + 1] === RETURN && bytes[this.offset + 2] === LINE_FEED ? 2 : 1;
      } else if (byte > SPACE || isLineEnd(byte)) {
        return byte > SPACE && byte !== HASH;
      }
    }
    return false;
  }

  skipLine(): void {
    while (this.offset < this.bytes.length && !isLineEnd(this.bytes[this.offset])) this.offset++;
  }

  restOfLine(): string {
    const start = this.offset;
    this.skipLine();
    return this.bytes.toString("utf8", start, Math.min(this.offset, start + 4096)).trim();
  }

  /** Only its first 80 bytes. */
  word(): string {
    let word = "";
    for (; this.bytes[this.offset] > SPACE; this.offset++) {
      if (word.length < 80) word += String.fromCharCode(this.bytes[this.offset]);
    }
    return word;
  }

  /** Passes a slash, if one comes next. */
  slash(): boolean {
    const found = this.bytes[this.offset] === SLASH;
    if (found) this.offset++;
    return found;
  }

  /** Whether a blank, a slash or the end comes next. */
  atBreak(): boolean {
    const byte = this.bytes[this.offset];
    return !(byte > SPACE) || byte === SLASH || byte === BACKSLASH || byte === HASH;
  }

  /** The number that starts here. Exporters' spellings of NaN and infinity give NaN. */
  number(): number {
    const { bytes, offset: start } = this;
    let at = bytes[start] === MINUS || bytes[start] === PLUS ? start + 1 : start;
    let mantissa = 0;
    let digits = 0;
    let wholeDigits = -1;
    for (; at < bytes.length; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        mantissa = mantissa * 10 + digit;
        digits++;
      } else if (bytes[at] === POINT && wholeDigits < 0) {
        wholeDigits = digits;
      } else {
        break;
      }
    }
    this.offset = at;
    if (digits === 0 || digits > 15 || !this.atBreak() || bytes[at] === HASH) return this.unusualNumber(start);
    const size = wholeDigits < 0 ? mantissa : mantissa / POWERS_OF_TEN[digits - wholeDigits];
    return bytes[start] === MINUS ? 0 - size : size;
  }

  private unusualNumber(start: number): number {
    this.offset = start;
    const word = this.word();
    if (/nan|inf|#ind/i.test(word)) return NaN;
    const [digits] = word.split("#");
    this.offset = digits === word ? this.offset : start + digits.length;
    const value = parseNumber(digits);
    if (!Number.isNaN(value)) return value;
    if (word === "") throw this.error("a number is missing. Is the file cut short?");
    const advice = /\d,\d/.test(word) ? " Put spaces between numbers." : "";
    throw this.error(`${quote(word)} should be a number.${advice}`);
  }
}

/** Also as some locales and Fortran write it, and with a comma after it. NaN if it is no number. */
export function parseNumber(word: string): number {
  const value = Number(word || NaN);
  if (!Number.isNaN(value)) return value + 0;
  const match = /^([-+]?\d*)(?:[.,](\d*))?(?:[ed]([-+]?\d+))?,?$/i.exec(word);
  return match && /\d/.test(word) ? Number(`${match[1]}.${match[2] ?? ""}e${match[3] ?? 0}`) + 0 : NaN;
}

function isLineEnd(byte: number): boolean {
  return byte === LINE_FEED || byte === RETURN;
}
