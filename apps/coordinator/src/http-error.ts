/** An answer for the caller, with its HTTP status. Any other error is logged and kept from them. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const FULL_DISK_CODES = /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR)/;

export const FULL_DISK =
  "The coordinator cannot write to its disk. Free some space, or remove a job; work then goes on.";

export function isFullDisk(error: unknown): boolean {
  return FULL_DISK_CODES.test(String((error as { code?: unknown } | undefined)?.code));
}
